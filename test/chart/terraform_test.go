package chart

import (
	"fmt"
	"path/filepath"
	"testing"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

const configuration = `
terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}
variable "kubeconfig" { type = string }
variable "name" { type = string }
variable "size" { type = number }
variable "id" { default = "" }
provider "kubernetes" { config_path = var.kubeconfig }

resource "kubernetes_manifest" "widget" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Widget"
    metadata = merge({ name = var.name, namespace = "default" },
    [for id in compact([var.id]) : { annotations = { "genstamp.io/deployment-id" = id } }]...)
    spec = { size = var.size }
  }
}

resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata { name = var.name }
  spec {
    replicas = var.size
    selector { match_labels = { app = var.name } }
    template {
      metadata { labels = { app = var.name } }
      spec {
        container {
          name  = "app"
          image = "app"
        }
      }
    }
  }
}
`

// project is an OpenTofu folder with a Widget and a Deployment of one name.
type project struct {
	bed       *bed.Bed
	dir, name string
}

func newProject(t *testing.T, b *bed.Bed, name string) project {
	p := project{b, t.TempDir(), name}
	bed.Must(t, bed.WriteFiles(p.dir, map[string][]byte{"main.tf": []byte(configuration)}))
	bed.Must(t, p.tofu("init", "-plugin-dir="+bed.Root(".tools", "tofu", "plugins")).Err())
	return p
}

func (p project) tofu(args ...string) bed.Result {
	cmd := p.bed.Command(filepath.Join(bed.Root(".tools", "tofu", "bin"), "tofu"), append(args, "-no-color", "-input=false")...)
	cmd.Dir, cmd.Env = p.dir, append(cmd.Env, "TF_VAR_kubeconfig="+p.bed.Kubeconfig, "TF_VAR_name="+p.name)
	return bed.Run(cmd)
}

func (p project) apply(size int, more ...string) bed.Result {
	return p.tofu(append([]string{"apply", "-auto-approve", fmt.Sprint("-var=size=", size)}, more...)...)
}

// plan exits with 0 if it is empty, and with 2 if it is not.
func (p project) plan(size int, more ...string) bed.Result {
	return p.tofu(append([]string{"plan", "-detailed-exitcode", fmt.Sprint("-var=size=", size)}, more...)...)
}

// Each step starts from what the one before left.
func TestOpenTofuComesToAnEmptyPlan(t *testing.T) {
	t.Parallel()
	b := bed.New(t, bed.Options{})
	bed.Must(t, widgets.Install(b, f.Good))
	install(t, b, `{replicas: 1, config: {stamp: {plainManagers: ["!Terraform", "!HashiCorp"]}}}`)
	stamped := newProject(t, b, "stamped")
	bed.Eventually(t, func() error { return stamped.apply(1).Err() }) // The API server publishes the CRD's schema a moment late.
	bed.Expect(t, stamped.plan(1), 2, f.IDKey)

	install(t, b, "replicas: 1")
	t.Run("objects that were stamped before", func(t *testing.T) {
		bed.Expect(t, stamped.apply(2), 0)
		bed.Expect(t, stamped.plan(2), 0)
	})

	t.Run("new objects, through three changes", func(t *testing.T) {
		fresh := newProject(t, b, "fresh")
		for size := range 4 {
			bed.Expect(t, fresh.apply(size), 0)
		}
		bed.Expect(t, fresh.plan(3), 0)

		bed.Expect(t, b.Genstamp("redeploy", "widget/fresh"), 0, "generation 4 -> 5")
		bed.Expect(t, b.Genstamp("redeploy", "deployment/fresh", "--wait"), 2, "nothing else can move the generation of a Deployment")
		bed.Expect(t, fresh.apply(3, "-var=id=r1"), 0)
		bed.Expect(t, fresh.plan(3, "-var=id=r1"), 0)
		if widget := get(t, b, widgets.Object("fresh", 3)); widget.GetGeneration() != 6 || f.ID(widget) != "" {
			t.Errorf("a new deployment-id left %s", f.YAML(widget))
		}
	})
}
