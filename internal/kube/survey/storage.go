package survey

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
)

var storageClasses = object.Kind{Group: "storage.k8s.io", Version: "v1", Plural: "storageclasses"}

type storageClass struct {
	BindingMode string `json:"volumeBindingMode"` // it cannot change

	retryAt time.Time // zero if there is no need
}

// bindsLate reports whether a StorageClass is known to bind a claim only once a Pod uses it.
func (r *Reader) bindsLate(ctx context.Context, name string) bool {
	class, asked := r.classes[name]
	due := !asked || !class.retryAt.IsZero() && time.Now().After(class.retryAt)
	if name != "" && due {
		var err error
		class, err = kube.Get(ctx, r.client, object.Ref{Kind: storageClasses, Key: object.Key{Name: name}}, kube.Decode[storageClass])
		if err != nil && !apierrors.IsForbidden(err) { // The release itself may bring it.
			class.retryAt = time.Now().Add(Patience)
		}
		r.classes[name] = class
	}
	return class.BindingMode == "WaitForFirstConsumer"
}
