# A Helm 4 post-renderer that runs `genstamp tag`, which must be on the PATH. See docs/reference/tag.md.
apiVersion: v1
name: genstamp
version: 0.4.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: genstamp
      args: [tag]
