package webhook

import (
	"context"
	"errors"
	"strings"
	"sync"

	"go.uber.org/zap"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

// view is what the webhook knows of its cluster: the names of the CRDs, and the webhooks' rules.
// Reviews read it from memory, and never wait for the API server.
type view struct {
	client               *kube.Client // nil without a cluster
	ownName              string       // of genstamp's two webhook configurations
	crds                 *mirror[struct{}]
	mutating, validating *mirror[webhooks]
	changed              chan struct{} // has a value if anything changed since it was last read
}

// webhooks is what is kept of a webhook configuration.
type webhooks struct {
	foreign []stamp.ForeignWebhook
	own     *kube.Webhooks // all of it, if it is genstamp's
}

func newView(o Options, log *zap.Logger) (*view, error) {
	v := &view{ownName: o.Certs.WebhookConfiguration, changed: make(chan struct{}, 1)}
	v.crds = newMirror(kube.Query{Kind: object.CRDs, MetadataOnly: true}, parseCRD, v.changed, log)
	v.mutating = newMirror(kube.Query{Kind: kube.MutatingWebhooks}, v.parseWebhooks, v.changed, log)
	v.validating = newMirror(kube.Query{Kind: kube.ValidatingWebhooks}, v.parseWebhooks, v.changed, log)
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

func (v *view) parseWebhooks(data []byte) (named[webhooks], error) {
	configuration, err := kube.Decode[kube.Webhooks](data)
	kept := webhooks{foreign: configuration.Foreign()}
	if configuration.Name == v.ownName {
		kept.own = &configuration
	}
	return named[webhooks]{configuration.Name, kept}, err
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
	for _, configurations := range []*mirror[webhooks]{v.validating, v.mutating} {
		for _, configuration := range configurations.all {
			if name := stamp.FirstStrict(configuration.foreign, stamp.Target{Group: group, Resource: resource, Kind: kind}); name != "" {
				return name
			}
		}
	}
	return ""
}
