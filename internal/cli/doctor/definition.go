package doctor

import (
	"errors"

	"github.com/go-json-experiment/json"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/kube"
)

// definition is what is kept of a CRD.
type definition struct {
	kube.Definition
	crd         *crdpolicy.CRD
	mayHaveSpec bool
}

func parseDefinition(data []byte) (d definition, err error) {
	var schemas struct {
		Spec struct {
			Versions []struct {
				Schema struct {
					Root struct {
						Opaque     bool `json:"x-kubernetes-preserve-unknown-fields"`
						Properties struct {
							Spec *struct{} `json:"spec"`
						} `json:"properties"`
					} `json:"openAPIV3Schema"`
				} `json:"schema"`
			} `json:"versions"`
		} `json:"spec"`
	}
	var definitionErr, rulesErr error
	d.Definition, definitionErr = kube.ParseDefinition(data)
	d.crd, rulesErr = crdpolicy.Parse(data)
	if err := errors.Join(definitionErr, rulesErr, json.Unmarshal(data, &schemas)); err != nil {
		return d, err
	}
	d.crd.RawVersions = nil // It aliases data, and serves only to judge an update.
	for _, version := range schemas.Spec.Versions {
		root := version.Schema.Root
		d.mayHaveSpec = d.mayHaveSpec || root.Opaque || root.Properties.Spec != nil
	}
	return d, nil
}
