package webhook

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/certs"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/registration"
	"genstamp.io/genstamp/internal/kube"
)

const ownName = "genstamp"

// fakeAPI lists CRDs and takes patches of one mutating configuration. It serves no watch: a test
// tells each replica of a change, as late as it likes. test/chart has the same on a real API server.
type fakeAPI struct {
	url string

	mu            sync.Mutex
	crds          []string
	configuration ownConfiguration
	written       [][]string // the groups after each write
	replicas      []*registrar
}

func newFakeAPI(t *testing.T, request string, crds ...string) *fakeAPI {
	api := &fakeAPI{crds: crds, configuration: ownConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: ownName, ResourceVersion: "0", Annotations: map[string]string{registration.Key: request}},
		Webhooks: []admissionv1.ValidatingWebhook{{
			Name: kube.StampWebhook, FailurePolicy: new(admissionv1.Ignore), ClientConfig: admissionv1.WebhookClientConfig{CABundle: []byte("ca")},
		}},
	}}
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	api.url = server.URL
	return api
}

func (api *fakeAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api.mu.Lock()
	defer api.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if path.Base(r.URL.Path) == object.CRDs.Plural {
		var list metav1.PartialObjectMetadataList
		for _, name := range api.crds {
			list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
		_ = json.NewEncoder(w).Encode(list)
		return
	}
	body, _ := io.ReadAll(r.Body)
	patch, _ := jsonpatch.DecodePatch(body)
	stored, _ := json.Marshal(api.configuration)
	patched, _ := patch.Apply(stored)
	var next ownConfiguration
	if json.Unmarshal(patched, &next) != nil || next.ResourceVersion != api.configuration.ResourceVersion {
		http.Error(w, "{}", http.StatusConflict)
		return
	}
	var groups []string
	for _, rule := range next.Webhooks[0].Rules {
		groups = append(groups, rule.APIGroups...)
	}
	api.written = append(api.written, groups)
	next.ResourceVersion = strconv.Itoa(len(api.written))
	api.configuration = next
	for _, replica := range api.replicas {
		replica.changed.note()
	}
	_, _ = io.WriteString(w, "{}")
}

func (api *fakeAPI) Configuration(resource string) (*ownConfiguration, error) {
	api.mu.Lock()
	defer api.mu.Unlock()
	if resource != kube.MutatingWebhooks.Plural {
		return nil, nil
	}
	return new(api.configuration), nil
}

func (api *fakeAPI) newView(t *testing.T, changed changes) *view {
	cluster := func() (*rest.Config, error) { return &rest.Config{Host: api.url}, nil }
	v, err := newView(Options{Certs: certs.Options{WebhookConfiguration: ownName, Cluster: cluster}}, changed.note, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// startReplica runs a registrar that knows the cluster as it is now.
func (api *fakeAPI) startReplica(t *testing.T, narrowingDelay time.Duration) *registrar {
	changed := newChanges()
	r := newRegistrar(api.newView(t, changed), api, changed, prometheus.NewRegistry(), zap.NewNop())
	r.narrowingDelay = narrowingDelay
	api.showCRDs(r)
	api.mu.Lock()
	defer api.mu.Unlock()
	api.replicas = append(api.replicas, r)
	r.notePassed()
	go r.run(t.Context())
	return r
}

func (api *fakeAPI) setCRDs(crds ...string) {
	api.mu.Lock()
	defer api.mu.Unlock()
	api.crds = crds
}

// showCRDs brings one replica's watch up to date.
func (api *fakeAPI) showCRDs(r *registrar) {
	api.mu.Lock()
	defer api.mu.Unlock()
	var crds []named[struct{}]
	for _, name := range api.crds {
		crds = append(crds, named[struct{}]{name: name})
	}
	r.view.crds.Replace(crds)
}

// awaitWrites waits until the groups after each write are as wanted, and returns them.
func (api *fakeAPI) awaitWrites(t *testing.T, wanted func(written [][]string) bool) [][]string {
	t.Helper()
	var written [][]string
	for range 3000 {
		api.mu.Lock()
		written = slices.Clone(api.written)
		api.mu.Unlock()
		if wanted(written) {
			return written
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("the writes were %q", written)
	return nil
}

func (api *fakeAPI) awaitGroups(t *testing.T, groups ...string) [][]string {
	t.Helper()
	return api.awaitWrites(t, func(written [][]string) bool {
		return len(written) > 0 && slices.Equal(written[len(written)-1], groups)
	})
}
