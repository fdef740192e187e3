package webhook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

// giveOwner makes the namespace of a configuration's Service its owner. Deleting that namespace takes the pods and
// Helm's record of the release along, and a configuration that stayed would block CRDs for good.
// It reports whether it wrote.
func giveOwner(ctx context.Context, client *kube.Client, kind object.Kind, stored *ownConfiguration) (bool, error) {
	name := namespaceToOwn(stored)
	if name == "" {
		return false, nil
	}
	namespaceRef := object.Ref{Kind: object.Namespaces, Key: object.Key{Name: name}}
	namespace, err := kube.Get(ctx, client, namespaceRef, object.ParseMetadata)
	if err == nil {
		ref := object.Ref{Kind: kind, Key: object.Key{Name: stored.Name}}
		owner := kube.SetOwner(object.Namespaces.Kind, name, namespace.UID)
		err = client.PatchVersion(ctx, ref, stored.ResourceVersion, stamp.FieldManager, []kube.Operation{owner})
	}
	if err != nil {
		return false, fmt.Errorf("making namespace %s the owner: %w", name, err)
	}
	return true, nil
}

// namespaceToOwn returns "" for a configuration that is to get no owner.
// A second owner would keep it from going with the first.
func namespaceToOwn(stored *ownConfiguration) string {
	if stored == nil || len(stored.OwnerReferences) > 0 || len(stored.Webhooks) == 0 || isArgoCDs(stored.ObjectMeta) {
		return ""
	}
	if service := stored.Webhooks[0].ClientConfig.Service; service != nil {
		return service.Namespace
	}
	return ""
}

// isArgoCDs matters because Argo CD neither prunes nor deletes an object that has an owner.
func isArgoCDs(m metav1.ObjectMeta) bool {
	byArgoCD := func(entry metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(entry.Manager, "argocd") }
	return m.Annotations["argocd.argoproj.io/tracking-id"] != "" || slices.ContainsFunc(m.ManagedFields, byArgoCD)
}
