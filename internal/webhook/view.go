package webhook

import (
	"context"
	"errors"
	"strings"
	"sync"

	"go.uber.org/zap"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

// view is what the webhook knows of its cluster: the names of the CRDs, and the rules of other projects' webhooks.
// Reviews read it from memory, and never wait for the API server. Package certs watches genstamp's own webhooks.
type view struct {
	client               *kube.Client // nil without a cluster
	crds                 *mirror[struct{}]
	mutating, validating *mirror[[]stamp.ForeignWebhook]
}

// newView calls crdsChanged after each change of a CRD.
func newView(o Options, crdsChanged func(), log *zap.Logger) (*view, error) {
	others := fields.OneTermNotEqualSelector("metadata.name", o.Certs.WebhookConfiguration).String()
	v := &view{
		crds:       newMirror(kube.Query{Kind: object.CRDs, MetadataOnly: true}, parseCRD, crdsChanged, log),
		mutating:   newMirror(kube.Query{Kind: kube.MutatingWebhooks, Fields: others}, parseWebhooks, func() {}, log),
		validating: newMirror(kube.Query{Kind: kube.ValidatingWebhooks, Fields: others}, parseWebhooks, func() {}, log),
	}
	if !o.hasCluster() {
		return v, nil
	}
	config, err := o.Certs.Cluster()
	if err == nil {
		v.client, err = kube.NewClient(config)
	}
	return v, err
}

func parseCRD(data []byte) (named[struct{}], error) {
	crd, err := kube.Decode[metav1.PartialObjectMetadata](data)
	return named[struct{}]{name: crd.Name}, err
}

func parseWebhooks(data []byte) (named[[]stamp.ForeignWebhook], error) {
	configuration, err := kube.Decode[kube.Webhooks](data)
	return named[[]stamp.ForeignWebhook]{configuration.Name, configuration.Foreign()}, err
}

func (v *view) run(ctx context.Context) {
	if v.client == nil {
		return
	}
	var following sync.WaitGroup
	for _, follow := range []func(context.Context, *kube.Client){v.crds.follow, v.mutating.follow, v.validating.follow} {
		following.Go(func() { follow(ctx, v.client) })
	}
	following.Wait()
}

// ready holds a new pod back until it knows as much as the pod that it replaces.
func (v *view) ready() error {
	if v.client == nil {
		return nil
	}
	return errors.Join(v.crds.ready(), v.mutating.ready(), v.validating.ready())
}

// HasCRD implements handlers.Cluster.
func (v *view) HasCRD(name string) bool {
	_, found := v.crds.get(name)
	return found
}

// crdGroups returns the group of each CRD, as far as the watch has shown.
func (v *view) crdGroups() (groups []string) {
	for name := range v.crds.all {
		groups = append(groups, groupOf(name))
	}
	return groups
}

// listCRDGroups is crdGroups as the API server has them now.
func (v *view) listCRDGroups(ctx context.Context) (groups []string, err error) {
	_, err = kube.List(ctx, v.client, v.crds.query, parseCRD, func(crd named[struct{}]) { groups = append(groups, groupOf(crd.name)) })
	return groups, err
}

func groupOf(crd string) string {
	_, group, _ := strings.Cut(crd, ".")
	return group
}

// StrictWebhook implements handlers.Cluster.
func (v *view) StrictWebhook(group, resource, kind string) (name string) {
	if v.ready() != nil { // A restarted container can get calls before it is ready.
		return "(none read yet)"
	}
	for _, configurations := range []*mirror[[]stamp.ForeignWebhook]{v.validating, v.mutating} {
		for _, foreign := range configurations.all {
			if name := stamp.FirstStrict(foreign, stamp.Target{Group: group, Resource: resource, Kind: kind}); name != "" {
				return name
			}
		}
	}
	return ""
}
