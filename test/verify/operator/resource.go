package main

import (
	"context"
	"encoding/json"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// resource is a Database or a Tenant.
type resource struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              spec   `json:"spec"`
	Status            status `json:"status"`

	stored *unstructured.Unstructured
}

type spec struct {
	Replicas          int64             `json:"replicas"`
	Version           string            `json:"version"`
	SecretName        string            `json:"secretName"`
	VolumeAnnotations map[string]string `json:"volumeAnnotations,omitempty"`
}

type status struct {
	ObservedGeneration int64              `json:"observedGeneration,omitempty"`
	LastSeen           string             `json:"lastSeen,omitempty"`
	Conditions         []metav1.Condition `json:"conditions"`
}

func empty(kind string) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetAPIVersion("example.com/v1")
	o.SetKind(kind)
	return o
}

func parse(o *unstructured.Unstructured) (*resource, error) {
	r := &resource{stored: o}
	text, err := o.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return r, json.Unmarshal(text, r)
}

func get(ctx context.Context, api client.Reader, kind string, key client.ObjectKey) (*resource, error) {
	o := empty(kind)
	if err := api.Get(ctx, key, o); err != nil {
		return nil, err
	}
	return parse(o)
}

func (r *resource) set(conditionType string, holds bool, reason string, generation int64) {
	condition := metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: reason, ObservedGeneration: generation}
	if holds {
		condition.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&r.Status.Conditions, condition)
}

func (r *resource) writeStatus(ctx context.Context, api client.Client) error {
	patch, err := json.Marshal(map[string]status{"status": r.Status})
	if err != nil {
		return err
	}
	return api.Status().Patch(ctx, r.stored.DeepCopy(), client.RawPatch(types.MergePatchType, patch))
}

func (r *resource) conditionsChanged() bool {
	before, _ := parse(r.stored) // It has been parsed before.
	return !reflect.DeepEqual(before.Status.Conditions, r.Status.Conditions)
}

// own applies an object, given as YAML, as a child. It returns the object as stored.
func (r *resource) own(ctx context.Context, api client.Client, namespace, manifest string) (*unstructured.Unstructured, error) {
	child := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), child); err != nil {
		return nil, err
	}
	child.SetNamespace(namespace)
	child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(r.stored, r.stored.GroupVersionKind())})
	return child, api.Apply(ctx, client.ApplyConfigurationFromUnstructured(child), client.FieldOwner("operator"), client.ForceOwnership)
}

func jsonOf[T any](value T) string {
	text, _ := json.Marshal(value) // Every value here is plain data.
	return string(text)
}

func into[T any](o *unstructured.Unstructured) (typed T) {
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &typed) // The API server has validated it.
	return typed
}
