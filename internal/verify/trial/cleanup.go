package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"genstamp.io/genstamp/internal/core/object"
)

// namespaceGrace is how long a namespace is given to go. Kubernetes ends it by itself, however long that takes.
const namespaceGrace = 10 * time.Second

// CleanUp deletes what was made, the newest first, so that a finalizer still finds what it needs. It removes
// no finalizer. Once ctx has ended it deletes without waiting. It returns a line for each object that is left.
func (c *Cluster) CleanUp(ctx context.Context) (left []string) {
	deadline := time.Now().Add(c.Timeout)
	for _, m := range slices.Backward(c.made) {
		patience := time.Until(deadline)
		if m.Kind == object.Namespaces {
			patience = min(namespaceGrace, c.Timeout)
		}
		if why := c.remove(ctx, m, patience); why != "" {
			left = append(left, fmt.Sprintf("%s: %s", m.Ref, why))
		}
	}
	return left
}

// remove returns why the object is still there, or "".
func (c *Cluster) remove(waiting context.Context, m made, patience time.Duration) (why string) {
	ctx := context.WithoutCancel(waiting)
	if err := c.delete(ctx, m.Ref, m.uid); err != nil {
		return "it could not be deleted: " + err.Error()
	}
	_ = wait.PollUntilContextTimeout(waiting, retryInterval, patience, true, func(context.Context) (bool, error) {
		switch o, err := c.resource(m.Ref).Get(ctx, m.Name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err), err == nil && o.GetUID() != m.uid:
			why = ""
		case err != nil:
			why = "it was deleted, and may not be gone: " + err.Error()
		case len(o.GetFinalizers()) > 0:
			why = "it was deleted, and waits for the finalizer " + strings.Join(o.GetFinalizers(), ", ")
		default:
			why = "it is still being deleted"
		}
		return why == "", nil
	})
	return why
}
