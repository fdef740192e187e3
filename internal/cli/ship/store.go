package ship

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/wait"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/manifest"
)

// runLabel marks the revision that one run has made. Its ID could not, since that may be used twice or be on no object.
// Helm copies labels to later revisions, so the first that has it counts.
const runLabel = "genstamp.io/run"

var errNoRevision = errors.New("helm has recorded no revision for this run, so there is nothing to judge")

// store reads Helm's records, which needs no right that Helm does not. No command of Helm's shows their labels, or which
// hook is running. Helm 3 and 4 keep them in the same form.
type store struct {
	cluster *factory.Cluster
	kind    object.Kind
	run     string

	ours    revision // as it was last read
	content wait.Applied
}

// revision is what the labels of a record say.
type revision struct {
	release, status, run string
	number               int

	key             object.Key
	resourceVersion string
}

func newStore(cluster *factory.Cluster, driver, run string) (*store, error) {
	plural, isKnown := map[string]string{
		"": "secrets", "secret": "secrets", "secrets": "secrets", "configmap": "configmaps", "configmaps": "configmaps",
	}[driver]
	if !isKnown {
		return nil, fmt.Errorf("HELM_DRIVER=%s keeps releases outside the cluster, where ship cannot read them: "+
			"run Helm, and then helm get manifest | genstamp wait -f -", driver)
	}
	return &store{cluster: cluster, kind: object.Kind{Version: "v1", Plural: plural}, run: run}, nil
}

// revisions returns those in the namespace that also fit a selector such as ",name=shop", the oldest first.
func (s *store) revisions(ctx context.Context, selector string) (found []revision, err error) {
	query := kube.Query{Kind: s.kind, Selector: "owner=helm" + selector, MetadataOnly: true}
	query.Namespace = s.cluster.Namespace
	_, err = kube.List(ctx, s.cluster.Client, query, object.ParseMetadata, func(m object.Metadata) {
		number, _ := strconv.Atoi(m.Labels["version"])
		found = append(found, revision{
			release: m.Labels["name"], status: m.Labels["status"], run: m.Labels[runLabel], number: number,
			key: m.Key, resourceVersion: m.ResourceVersion,
		})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read Helm's revisions: %w", err)
	}
	slices.SortFunc(found, func(a, b revision) int { return cmp.Compare(a.number, b.number) })
	return found, nil
}

// applied returns what this run's revision holds. With an error, that is what it held when it was last read.
func (s *store) applied(ctx context.Context) (wait.Applied, error) {
	found, err := s.revisions(ctx, ","+runLabel+"="+s.run)
	if err != nil || len(found) == 0 {
		return s.content, cmp.Or(err, errNoRevision)
	}
	if found[0] != s.ours {
		content, err := s.read(ctx, found[0])
		if err != nil {
			return s.content, err
		}
		s.ours, s.content = found[0], content
	}
	return s.content, nil
}

func (s *store) read(ctx context.Context, r revision) (wait.Applied, error) {
	record, err := kube.Get(ctx, s.cluster.Client, object.Ref{Kind: s.kind, Key: r.key}, s.parseRecord)
	if err != nil {
		return wait.Applied{}, fmt.Errorf("cannot read revision %d of %s: %w", r.number, r.release, err)
	}
	return record.applied(s.cluster.Namespace)
}

type record struct {
	Manifest string `json:"manifest"`
	Hooks    []struct {
		Path     string `json:"path"`
		Manifest string `json:"manifest"`
		LastRun  struct {
			Phase string `json:"phase"`
		} `json:"last_run"`
	} `json:"hooks"`
}

func (s *store) parseRecord(stored []byte) (r record, err error) {
	const key = "release"
	var text []byte
	if s.kind.Plural == "secrets" {
		secret, _ := kube.Decode[corev1.Secret](stored) // Without the key, gzip fails below.
		text = secret.Data[key]
	} else {
		configMap, _ := kube.Decode[corev1.ConfigMap](stored)
		text = []byte(configMap.Data[key])
	}
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(text)))
	if err != nil {
		return r, err
	}
	err = json.NewDecoder(unpacked).Decode(&r)
	return r, err
}

// applied leaves out the hooks that Helm has not begun. What the cluster has under their names is an earlier release's.
func (r record) applied(namespace string) (a wait.Applied, err error) {
	a.Objects, err = factory.TargetsOf(namespace, "", manifest.FileOf("Helm's manifest", []byte(r.Manifest)))
	for _, hook := range r.Hooks {
		if hook.LastRun.Phase == "" {
			continue
		}
		targets, unreadable := factory.TargetsOf(namespace, "", manifest.FileOf(hook.Path, []byte(hook.Manifest)))
		if err = cmp.Or(err, unreadable); hook.LastRun.Phase == "Succeeded" {
			a.FinishedHooks = append(a.FinishedHooks, targets...)
		} else {
			a.Hooks = append(a.Hooks, targets...)
		}
	}
	return a, err
}
