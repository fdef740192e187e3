package workloads

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/verify/record"
)

// fields is part of a patch. The API's own types would leave a zero out, and so leave the old count standing.
type fields map[string]any

// child is an object that the player wants to exist.
type child struct {
	kind         object.Kind
	name         string
	owner        *record.Write
	labels       map[string]string
	annotations  map[string]string
	body, status fields // status is optional
}

// store writes what has changed since the last round, and deletes what a round no longer wants.
type store struct {
	// LastWrite is when it last changed something.
	LastWrite time.Time

	client     dynamic.Interface
	warn       func(text string)
	made       map[object.Ref]*made
	statuses   map[string]string // by UID
	unfinished bool              // a write of this round must be tried again
}

type made struct {
	*record.Write // its owner is the workload or the Service; its UID is empty if it was refused
	body          string
	wanted        bool
}

func newStore(client dynamic.Interface, warn func(string)) store {
	return store{client: client, warn: warn, made: map[object.Ref]*made{}, statuses: map[string]string{}}
}

// beginRound forgets what someone else has deleted, so that it is made again.
func (s *store) beginRound(deleted []*record.Write) {
	s.unfinished = false
	for ref, m := range s.made {
		m.wanted = false
		if slices.ContainsFunc(deleted, func(w *record.Write) bool { return w.UID == m.UID }) {
			delete(s.made, ref)
		}
	}
}

// ensure makes or updates a child, and returns it as an owner for others.
func (s *store) ensure(ctx context.Context, c child) (*record.Write, error) {
	if c.owner.UID == "" { // The owner is yet to be made.
		return c.owner, nil
	}
	root := c.owner.UID
	if c.owner.Played {
		root = c.owner.Owners[0]
	}
	ref := object.Ref{Kind: c.kind, Key: object.Key{Namespace: c.owner.Ref.Namespace, Name: c.name}}
	body, m := manifest(c), s.made[ref]
	if m != nil && m.body != body && m.Is(record.Pods) { // A pod cannot change.
		if err := s.delete(ctx, m); err != nil {
			return nil, err
		}
	}
	if m == nil || m.body != body {
		m = &made{Write: &record.Write{Ref: ref, Owners: []string{root}, Played: true}, body: body}
		stored, err := s.resource(ref).Patch(ctx, c.name, types.ApplyPatchType, []byte(body),
			metav1.PatchOptions{FieldManager: "genstamp-verify", Force: new(true)})
		switch {
		case err == nil:
			m.UID, s.LastWrite = string(stored.GetUID()), time.Now()
		case s.tolerate(err) == nil:
			m.body = ""
		default: // The workload still gets its status, which is all that most operators read.
			s.warn(fmt.Sprintf("the sandbox cannot make %s: %v", m.Name(), err))
		}
		s.made[ref] = m
	}
	m.wanted = true
	if m.UID == "" || c.status == nil {
		return m.Write, nil
	}
	return m.Write, s.report(ctx, m.Write, c.status)
}

func manifest(c child) string {
	annotations := withEntries(c.annotations, record.PlayedKey, "true")
	metadata := metav1.ObjectMeta{Name: c.name, Labels: c.labels, Annotations: annotations}
	if owner := c.owner; c.kind.Resource() != record.Claims { // A claim outlives its StatefulSet.
		metadata.OwnerReferences = []metav1.OwnerReference{{
			APIVersion: groupVersion(owner.Ref.Kind).String(), Kind: owner.Ref.Kind.Kind,
			Name: owner.Ref.Name, UID: types.UID(owner.UID), Controller: new(true),
		}}
	}
	c.body["apiVersion"], c.body["kind"], c.body["metadata"] = groupVersion(c.kind).String(), c.kind.Kind, metadata
	return toJSON(c.body)
}

// report writes a status, unless it is the one that was last written.
func (s *store) report(ctx context.Context, w *record.Write, status fields) error {
	text := toJSON(status)
	if s.statuses[w.UID] == text {
		return nil
	}
	// With the UID, no status lands on a successor of the same name.
	patch := toJSON(fields{"metadata": fields{"uid": w.UID}, "status": dated(text)})
	_, err := s.resource(w.Ref).Patch(ctx, w.Ref.Name, types.MergePatchType, []byte(patch), metav1.PatchOptions{},
		"status")
	if err == nil {
		s.statuses[w.UID], s.LastWrite = text, time.Now()
	}
	return s.tolerate(err)
}

func (s *store) hasReported(w *record.Write) bool { return s.statuses[w.UID] != "" }

// sweep deletes the unwanted children of an owner, or for "" of all.
func (s *store) sweep(ctx context.Context, ownerUID string) error {
	for _, m := range s.made {
		if !m.wanted && !m.Is(record.Claims) && (ownerUID == "" || m.Owners[0] == ownerUID) {
			if err := s.delete(ctx, m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *store) delete(ctx context.Context, m *made) error {
	err := s.resource(m.Ref).Delete(ctx, m.Ref.Name, metav1.DeleteOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return s.tolerate(err)
	}
	delete(s.made, m.Ref)
	return nil
}

// tolerate leaves to the next round what may go better then.
func (s *store) tolerate(err error) error {
	replaced := apierrors.IsInvalid(err) && strings.Contains(err.Error(), "metadata.uid")
	if replaced || apierrors.IsConflict(err) || apierrors.IsNotFound(err) || kube.IsTemporary(err) {
		s.unfinished = true
		return nil
	}
	return err
}

func (s *store) resource(ref object.Ref) dynamic.ResourceInterface {
	return s.client.Resource(groupVersion(ref.Kind).WithResource(ref.Kind.Plural)).Namespace(ref.Namespace)
}

func groupVersion(kind object.Kind) schema.GroupVersion {
	return schema.GroupVersion{Group: kind.Group, Version: kind.Version}
}

func toJSON(value fields) string {
	text, _ := json.Marshal(value) // It is plain data.
	return string(text)
}
