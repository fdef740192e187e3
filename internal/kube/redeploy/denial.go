package redeploy

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

// probeKey is an annotation that the webhook neither takes off nor answers with a bump. It is only ever dry-run.
const probeKey = stamp.KeyPrefix + "probe"

// explainDenial finds what another webhook or a policy objects to: the bump, which the user never
// sent, the annotation, or the object as it is. Two more dry runs tell those apart.
func explainDenial(ctx context.Context, client *kube.Client, ref object.Ref, cfg *config.Config, request kube.Annotation, denial error) error {
	resource := ref.Kind.Resource()
	remedy := "set `generationBump: false` for " + resource + " in stamp.overrides"
	deniedAlike := func(values map[string]string) bool {
		_, err := kube.Annotate(ctx, client, ref, kube.Annotation{UID: request.UID, Values: values, DryRun: true}, object.Parse)
		return err != nil && denierOf(err) == denierOf(denial)
	}
	switch {
	case strings.Contains(denial.Error(), stamp.BumpField):
		return Refusal{fmt.Errorf("another webhook refuses the field %s, which genstamp adds to raise the generation; %s: %w", stamp.BumpField, remedy, denial)}
	case denierOf(denial) == "":
		return denial
	case deniedAlike(map[string]string{}):
		return Refusal{fmt.Errorf("admission refuses every update of this object, even one that changes nothing; run genstamp doctor: %w", denial)}
	case deniedAlike(map[string]string{probeKey: request.Values[stamp.RedeployKey]}):
		return Refusal{fmt.Errorf("admission refuses any new annotation on this object, as when %s, so nothing was written: %w", mirroredFirst, denial)}
	case ref.Kind.IsCustom() && cfg.StampSettingsOf(resource).GenerationBump:
		return Refusal{fmt.Errorf("another webhook denied the write. If it refuses unknown fields, such as the one that raises the generation, %s: %w", remedy, denial)}
	}
	return denial
}

// denierOf names the webhook, the policy or the schema that refused a write. It is "" for any other error.
func denierOf(err error) string {
	if denier := kube.Denier(err); denier != "" {
		return denier
	}
	if apierrors.IsInvalid(err) {
		return "the schema"
	}
	return ""
}
