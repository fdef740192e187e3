package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// process differs from one start to the next, as the name of an operator's pod does.
var process = rand.Text()

// recordWork notes that a generation is applied, and reports whether that is news.
func (d *databases) recordWork(ctx context.Context, db *resource) (bool, error) {
	const key = "example.com/applied"
	generation := fmt.Sprint(db.Generation)
	if db.Annotations[key] == generation {
		return false, nil
	}
	before := db.stored.DeepCopy()
	db.stored.SetAnnotations(labels.Merge(db.Annotations, labels.Set{key: generation}))
	err := d.Patch(ctx, db.stored, client.MergeFrom(before))
	return err == nil, err
}

// rotateToken keeps one Secret, with a random name and password, for the present version. It returns the name.
func (d *databases) rotateToken(ctx context.Context, db *resource) (name string, err error) {
	var tokens corev1.SecretList
	if err := d.reader.List(ctx, &tokens, client.InNamespace(db.Namespace), client.HasLabels{"version"}); err != nil {
		return "", err
	}
	for _, token := range tokens.Items {
		if token.Labels["version"] == db.Spec.Version {
			name = token.Name
		} else if err := d.Delete(ctx, &token); err != nil {
			return "", err
		}
	}
	if name == "" {
		name = "token-" + strings.ToLower(rand.Text())
		_, err = db.own(ctx, d, db.Namespace, fmt.Sprintf(
			"{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {version: '%s'}}, stringData: {password: %s}}",
			name, db.Spec.Version, rand.Text()))
	}
	return name, err
}

// podsServe believes no workload's status. Each pod must run this version, on a bound claim, behind the Service.
func (d *databases) podsServe(ctx context.Context, db *resource) (bool, error) {
	var pods corev1.PodList
	var claims corev1.PersistentVolumeClaimList
	var endpoints discoveryv1.EndpointSliceList
	if err := errors.Join(
		d.reader.List(ctx, &pods, client.MatchingLabels{"app": "db"}),
		d.reader.List(ctx, &claims, client.MatchingLabels{"app": "db"}),
		d.reader.List(ctx, &endpoints, client.MatchingLabels{discoveryv1.LabelServiceName: db.Name}),
	); err != nil || len(endpoints.Items) == 0 || len(pods.Items) != int(db.Spec.Replicas) {
		return false, err
	}
	for _, pod := range pods.Items {
		bound := slices.ContainsFunc(claims.Items, func(claim corev1.PersistentVolumeClaim) bool {
			return claim.Name == "data-"+pod.Name && claim.Status.Phase == corev1.ClaimBound
		})
		listed := slices.ContainsFunc(endpoints.Items[0].Endpoints, func(e discoveryv1.Endpoint) bool {
			return e.Addresses[0] == pod.Status.PodIP
		})
		if !bound || !listed || pod.Spec.Containers[0].Image != "db:"+db.Spec.Version {
			return false, nil
		}
	}
	return true, nil
}

// callPod runs a command in the first pod of a StatefulSet.
func (d *databases) callPod(ctx context.Context, db *resource) error {
	return d.pods.Post().Namespace(db.Namespace).Resource("pods").Name(db.Name+"-0").SubResource("exec").
		Param("command", "true").Param("stdout", "true").Do(ctx).Error()
}
