package applier

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/object"
)

// offer is what an object holds for those whose input it is.
type offer struct {
	generation int64

	// Of a ConfigMap or a workload:

	created, changed time.Time
	labels           map[string]string

	// Of a Flux source:

	artifact artifact
	interval time.Duration
	ready    bool
	outdated bool   // its artifact is not, or may not be, that of its present spec
	failure  string // why it is not ready, if it has tried
}

type artifact struct {
	Revision string `json:"revision"`
	Digest   string `json:"digest"`
	URL      string `json:"url"`
	Metadata struct {
		Origin string `json:"org.opencontainers.image.revision"`
	} `json:"metadata"`
}

func readOffer(kind object.Kind, d *object.Document) offer {
	m := d.Metadata
	if !kind.IsCustom() {
		return offer{generation: m.Generation, created: m.Created, changed: contentWritten(d), labels: m.Labels}
	}
	var status struct {
		fluxStatus

		Artifact artifact `json:"artifact"`
	}
	d.Status.Into(&status)
	ready := status.condition("Ready")
	observed := cmp.Or(status.ObservedGeneration, ready.ObservedGeneration, m.Generation)
	o := offer{
		generation: m.Generation, artifact: status.Artifact, interval: duration(textAt(d, "spec.interval")),
		ready: ready.Status == "True", outdated: observed < m.Generation || status.condition("Stalled").Status == "True",
	}
	if ready.Status == "False" {
		o.failure = ready.String()
	}
	return o
}

// contentWritten returns the last write by a manager of an object's data or pod template.
// So it passes over an autoscaler's writes, and Flagger's own.
func contentWritten(d *object.Document) time.Time {
	var whole struct {
		Metadata struct {
			Writes []struct {
				Time   object.Time `json:"time"`
				Fields struct {
					Data *struct{} `json:"f:data"`
					Spec struct {
						Template *struct{} `json:"f:template"`
					} `json:"f:spec"`
				} `json:"fieldsV1"`
			} `json:"managedFields"`
		} `json:"metadata"`
	}
	object.Raw(d.JSON).Into(&whole)
	written := d.Metadata.Created
	for _, w := range whole.Metadata.Writes {
		if (w.Fields.Data != nil || w.Fields.Spec.Template != nil) && w.Time.After(written) {
			written = w.Time.Time
		}
	}
	return written
}

func (a artifact) revisions() []string {
	return slices.DeleteFunc([]string{a.Revision, a.Metadata.Origin}, func(revision string) bool { return revision == "" })
}

// isNamedBy allows for a HelmRelease, which keeps only the digest of an OCI chart's <tag>@<digest>.
func (a artifact) isNamedBy(taken string) bool {
	_, digest, _ := strings.Cut(a.Revision, "@")
	return taken != "" && (withoutV(taken) == withoutV(a.Revision) || taken == digest)
}

// digestOf is an ArtifactGenerator's record of its sources, which are given by their aliases.
func digestOf(artifacts map[string]artifact) string {
	var parts []string
	for alias, a := range artifacts {
		parts = append(parts, fmt.Sprintf("%s=[digest=%s,revision=%s,url=%s]", alias, a.Digest, a.Revision, a.URL))
	}
	slices.Sort(parts)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(parts, "|"))))
}
