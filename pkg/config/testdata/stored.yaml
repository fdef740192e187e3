# Each entry has the configuration that a release's chart rendered from some values, and what that release's own
# code made of it: each kind's level and treatment, and the treatment of Terraform's Deployment.
# Add entries for each release, and change none.

- release: "339b459"
  values: '{}'
  answers:
    as.example.com: deny, stamped
    olds.example.com: deny, stamped
    as.shop.example.com: deny, stamped
    as.example.net: deny, stamped
    as.vendor.example: deny, stamped
    deployments.apps: deny, stamped
    certificates.cert-manager.io: deny, stamped
    opentelemetrycollectors.opentelemetry.io: deny, left as sent
  terraform: stamped
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: deny
      overrides: []
      rules: {}
    kind: Config
    stamp:
      overrides:
      - generationBump: false
        match:
        - '*.knative.dev'
        - '*.tekton.dev'
      - enabled: false
        match:
        - '*.opentelemetry.io'
      redeployers: []
      requestAnnotations: []
    wake: []

- release: "339b459"
  values: 'config: {crds: {level: warn, overrides: [{match: [olds.example.com], level: off, expires: 2099-01-01}, {match: ["*.example.com"], level: deny}]}, stamp: {overrides: [{match: ["*.shop.example.com"], enabled: false}]}}'
  answers:
    as.example.com: deny, stamped
    olds.example.com: off, stamped
    as.shop.example.com: deny, left as sent
    as.example.net: warn, stamped
    as.vendor.example: warn, stamped
    deployments.apps: warn, stamped
    certificates.cert-manager.io: warn, stamped
    opentelemetrycollectors.opentelemetry.io: warn, left as sent
  terraform: stamped
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: warn
      overrides:
      - expires: "2099-01-01"
        level: false
        match:
        - olds.example.com
      - level: deny
        match:
        - '*.example.com'
      rules: {}
    kind: Config
    stamp:
      overrides:
      - enabled: false
        match:
        - '*.shop.example.com'
      - generationBump: false
        match:
        - '*.knative.dev'
        - '*.tekton.dev'
      - enabled: false
        match:
        - '*.opentelemetry.io'
      redeployers: []
      requestAnnotations: []
    wake: []

- release: "4f9fa78"
  values: '{}'
  answers:
    as.example.com: deny, stamped
    olds.example.com: deny, stamped
    as.shop.example.com: deny, stamped
    as.example.net: deny, stamped
    as.vendor.example: deny, stamped
    deployments.apps: deny, stamped
    certificates.cert-manager.io: deny, stamped
    opentelemetrycollectors.opentelemetry.io: deny, left as sent
  terraform: stamped
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: deny
      overrides: []
      rules: {}
    kind: Config
    stamp:
      history: 0
      overrides: []
      redeployers: []
      requestAnnotations: []
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "4f9fa78"
  values: 'config: {crds: {level: warn, overrides: [{match: [olds.example.com], level: off, expires: 2099-01-01}, {match: ["*.example.com"], level: deny}]}, stamp: {overrides: [{match: ["*.shop.example.com"], enabled: false}]}}'
  answers:
    as.example.com: deny, stamped
    olds.example.com: off, stamped
    as.shop.example.com: deny, left as sent
    as.example.net: warn, stamped
    as.vendor.example: warn, stamped
    deployments.apps: warn, stamped
    certificates.cert-manager.io: warn, stamped
    opentelemetrycollectors.opentelemetry.io: warn, left as sent
  terraform: stamped
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: warn
      overrides:
      - expires: "2099-01-01"
        level: false
        match:
        - olds.example.com
      - level: deny
        match:
        - '*.example.com'
      rules: {}
    kind: Config
    stamp:
      history: 0
      overrides:
      - enabled: false
        match:
        - '*.shop.example.com'
      redeployers: []
      requestAnnotations: []
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: '{}'
  answers:
    as.example.com: deny, stamped
    olds.example.com: deny, stamped
    as.shop.example.com: deny, stamped
    as.example.net: deny, stamped
    as.vendor.example: deny, stamped
    deployments.apps: deny, stamped
    certificates.cert-manager.io: deny, stamped
    opentelemetrycollectors.opentelemetry.io: deny, left as sent
  terraform: stamped
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: deny
      overrides: []
      rules: {}
    kind: Config
    stamp:
      history: 0
      overrides: []
      redeployers: []
      requestAnnotations: []
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: 'ownGroups: [example.com]'
  answers:
    as.example.com: deny, stamped
    olds.example.com: deny, stamped
    as.shop.example.com: deny, stamped
    as.example.net: warn, left as sent
    as.vendor.example: warn, left as sent
    deployments.apps: warn, stamped
    certificates.cert-manager.io: warn, stamped
    opentelemetrycollectors.opentelemetry.io: warn, left as sent
  terraform: left as sent
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: warn
      overrides:
      - level: deny
        match:
        - '*.example.com'
        reason: in ownGroups
      rules: {}
    kind: Config
    stamp:
      history: 5
      overrides: []
      ownGroups:
      - example.com
      redeployers: []
      requestAnnotations: []
      scope: known
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: 'ownGroups: []'
  answers:
    as.example.com: warn, left as sent
    olds.example.com: warn, left as sent
    as.shop.example.com: warn, left as sent
    as.example.net: warn, left as sent
    as.vendor.example: warn, left as sent
    deployments.apps: warn, stamped
    certificates.cert-manager.io: warn, stamped
    opentelemetrycollectors.opentelemetry.io: warn, left as sent
  terraform: left as sent
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: warn
      overrides: []
      rules: {}
    kind: Config
    stamp:
      history: 5
      overrides: []
      redeployers: []
      requestAnnotations: []
      scope: known
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: '{ownGroups: [example.com, example.net], config: {crds: {level: off, overrides: [{match: [olds.example.com], level: warn}]}, stamp: {overrides: [{match: ["*.vendor.example"], enabled: true}]}}}'
  answers:
    as.example.com: deny, stamped
    olds.example.com: warn, stamped
    as.shop.example.com: deny, stamped
    as.example.net: deny, stamped
    as.vendor.example: off, stamped
    deployments.apps: off, stamped
    certificates.cert-manager.io: off, stamped
    opentelemetrycollectors.opentelemetry.io: off, left as sent
  terraform: left as sent
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: false
      overrides:
      - level: warn
        match:
        - olds.example.com
      - level: deny
        match:
        - '*.example.com'
        - '*.example.net'
        reason: in ownGroups
      rules: {}
    kind: Config
    stamp:
      history: 5
      overrides:
      - enabled: true
        match:
        - '*.vendor.example'
      ownGroups:
      - example.com
      - example.net
      redeployers: []
      requestAnnotations: []
      scope: known
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: '{ownGroups: [example.com], config: {stamp: {scope: all}}}'
  answers:
    as.example.com: deny, stamped
    olds.example.com: deny, stamped
    as.shop.example.com: deny, stamped
    as.example.net: warn, stamped
    as.vendor.example: warn, stamped
    deployments.apps: warn, stamped
    certificates.cert-manager.io: warn, stamped
    opentelemetrycollectors.opentelemetry.io: warn, left as sent
  terraform: stamped
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: warn
      overrides:
      - level: deny
        match:
        - '*.example.com'
        reason: in ownGroups
      rules: {}
    kind: Config
    stamp:
      history: 5
      overrides: []
      redeployers: []
      requestAnnotations: []
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: '{ownGroups: [shop.example.com], config: {stamp: {ownGroups: [example.com]}}}'
  answers:
    as.example.com: warn, stamped
    olds.example.com: warn, stamped
    as.shop.example.com: deny, stamped
    as.example.net: warn, left as sent
    as.vendor.example: warn, left as sent
    deployments.apps: warn, stamped
    certificates.cert-manager.io: warn, stamped
    opentelemetrycollectors.opentelemetry.io: warn, left as sent
  terraform: left as sent
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: warn
      overrides:
      - level: deny
        match:
        - '*.shop.example.com'
        reason: in ownGroups
      rules: {}
    kind: Config
    stamp:
      history: 5
      overrides: []
      ownGroups:
      - example.com
      - shop.example.com
      redeployers: []
      requestAnnotations: []
      scope: known
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: 'config: {stamp: {scope: known, ownGroups: [example.net]}}'
  answers:
    as.example.com: deny, left as sent
    olds.example.com: deny, left as sent
    as.shop.example.com: deny, left as sent
    as.example.net: deny, stamped
    as.vendor.example: deny, left as sent
    deployments.apps: deny, stamped
    certificates.cert-manager.io: deny, stamped
    opentelemetrycollectors.opentelemetry.io: deny, left as sent
  terraform: left as sent
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: deny
      overrides: []
      rules: {}
    kind: Config
    stamp:
      history: 0
      overrides: []
      ownGroups:
      - example.net
      redeployers: []
      requestAnnotations: []
      scope: known
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []

- release: "ed9c468"
  values: 'config: {crds: {level: warn}, stamp: {scope: known, ownGroups: [example.net], plainManagers: ["!Terraform"]}}'
  answers:
    as.example.com: warn, left as sent
    olds.example.com: warn, left as sent
    as.shop.example.com: warn, left as sent
    as.example.net: warn, stamped
    as.vendor.example: warn, left as sent
    deployments.apps: warn, stamped
    certificates.cert-manager.io: warn, stamped
    opentelemetrycollectors.opentelemetry.io: warn, left as sent
  terraform: stamped
  file: |
    apiVersion: genstamp.io/v1alpha1
    crds:
      allowExemptAnnotation: true
      exemptUsers: []
      level: warn
      overrides: []
      rules: {}
    kind: Config
    stamp:
      history: 0
      overrides: []
      ownGroups:
      - example.net
      plainManagers:
      - '!Terraform'
      redeployers: []
      requestAnnotations: []
      scope: known
      skipUsers: []
    status:
      faults: all
      overrides: []
    wake: []
