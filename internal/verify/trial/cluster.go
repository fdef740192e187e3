package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

const (
	requestTimeout = time.Minute
	retryInterval  = 200 * time.Millisecond
)

// Cluster is where a trial takes place. It remembers what it has made.
type Cluster struct {
	Client    *kube.Client
	Namespace string        // of each namespaced object that names none
	Throwaway bool          // the control plane is verify's own
	Timeout   time.Duration // of each step
	Warn      func(text string)

	dynamic dynamic.Interface
	kinds   *kube.Discovery
	made    []made
}

type made struct {
	object.Ref
	uid types.UID
}

// Connect completes a Cluster with its clients.
func (c *Cluster) Connect(config *rest.Config) (err error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Timeout, config.WarningHandler = -1, requestTimeout, rest.NoWarnings{}
	if c.Client, err = kube.NewClient(config); err != nil {
		return err
	}
	config.WarningHandler = c
	c.dynamic, err = dynamic.NewForConfig(config)
	return err
}

// HandleWarningHeader is for client-go. Samples often hold a field that their schema has lost, which is no reason to stop.
// Other warnings, as of a deprecated version, would come again with every write.
func (c *Cluster) HandleWarningHeader(_ int, _, text string) {
	if strings.HasPrefix(text, "unknown field") {
		c.Warn("the API server drops the " + text)
	}
}

func (c *Cluster) resource(ref object.Ref) dynamic.ResourceInterface {
	kind := ref.Kind
	return c.dynamic.Resource(schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: kind.Plural}).Namespace(ref.Namespace)
}

// Locate returns where an object will be. The error holds kube.ErrNoKind if the cluster does not serve its kind.
func (c *Cluster) Locate(ctx context.Context, o *unstructured.Unstructured) (object.Ref, error) {
	named := o.GroupVersionKind()
	kind, err := c.find(ctx, object.Kind{Group: named.Group, Version: named.Version, Kind: named.Kind})
	ref := object.Ref{Kind: kind, Key: object.Key{Name: o.GetName()}}
	switch {
	case err != nil:
		return ref, fmt.Errorf("%s: %w", ref, err)
	case kind.Version != named.Version:
		return ref, fmt.Errorf("%s: the cluster does not serve version %s of its kind, but %s", ref, named.Version, kind.Version)
	case kind.Namespaced && o.GetNamespace() != "":
		ref.Namespace = o.GetNamespace()
	case kind.Namespaced:
		ref.Namespace = c.Namespace
	}
	return ref, nil
}

// find asks the cluster again only for a kind that it did not serve before.
func (c *Cluster) find(ctx context.Context, kind object.Kind) (_ object.Kind, err error) {
	if c.kinds != nil {
		if found, err := c.kinds.Find(kind); err == nil {
			return found, nil
		}
	}
	if c.kinds, err = c.Client.Discover(ctx); err != nil {
		return kind, err
	}
	return c.kinds.Find(kind)
}

// AwaitKind is Locate for an operator that installs its CRDs as it starts.
func (c *Cluster) AwaitKind(ctx context.Context, o *unstructured.Unstructured) (ref object.Ref, err error) {
	err = c.retry(ctx, func(err error) bool { return errors.Is(err, kube.ErrNoKind) }, func() (err error) {
		ref, err = c.Locate(ctx, o)
		return err
	})
	return ref, err
}

// Exists reports whether an object is there.
func (c *Cluster) Exists(ctx context.Context, ref object.Ref) (bool, error) {
	_, err := c.resource(ref).Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// CreateNamespace makes a namespace. Only on a throwaway control plane may it exist already.
func (c *Cluster) CreateNamespace(ctx context.Context, name string) error {
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(schema.GroupVersionKind{Version: object.Namespaces.Version, Kind: object.Namespaces.Kind})
	namespace.SetName(name)
	_, err := c.Create(ctx, namespace)
	if c.Throwaway && apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Create makes an object, and returns it as stored. It waits for a webhook that has not started yet.
func (c *Cluster) Create(ctx context.Context, o *unstructured.Unstructured) (created *unstructured.Unstructured, err error) {
	ref, err := c.Locate(ctx, o)
	if err != nil {
		return nil, err
	}
	if c.Throwaway && ref.Namespace != "" {
		if err := c.CreateNamespace(ctx, ref.Namespace); err != nil {
			return nil, err
		}
	}
	o = o.DeepCopy()
	o.SetNamespace(ref.Namespace)
	options := metav1.CreateOptions{FieldManager: stamp.FieldManager}
	err = c.retry(ctx, isTransient, func() (err error) {
		// Were it cut short by Ctrl-C, nobody would know whether there is something to remove.
		created, err = c.resource(ref).Create(context.WithoutCancel(ctx), o, options)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("creating %s: %w", ref, err)
	}
	ref.Name = created.GetName()
	c.made = append(c.made, made{ref, created.GetUID()})
	return created, nil
}

// Supply creates what the sample needs. On a throwaway control plane their controllers are missing,
// so the status that an object was saved with is written too.
func (c *Cluster) Supply(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, o := range objects {
		if o.GetKind() == object.Namespaces.Kind && o.GetAPIVersion() == object.Namespaces.Version && (c.Throwaway || o.GetName() == c.Namespace) {
			if err := c.ensureNamespace(ctx, o); err != nil {
				return err
			}
			continue
		}
		created, err := c.Create(ctx, o)
		if err != nil {
			return err
		}
		status, saved := o.Object["status"]
		if !saved || !c.Throwaway {
			continue
		}
		ref := c.made[len(c.made)-1].Ref
		created.Object["status"] = status
		created.SetResourceVersion("")
		body, err := created.MarshalJSON()
		if err == nil {
			_, err = c.resource(ref).Patch(ctx, ref.Name, types.MergePatchType, body, metav1.PatchOptions{}, "status")
		}
		if err != nil && !apierrors.IsNotFound(err) { // Without the subresource, the status came with the object.
			return fmt.Errorf("writing the status of %s: %w", ref, err)
		}
	}
	return nil
}

func (c *Cluster) ensureNamespace(ctx context.Context, namespace *unstructured.Unstructured) error {
	if _, err := c.Create(ctx, namespace); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// Patch is a merge patch or a JSON patch.
type Patch struct {
	Type types.PatchType
	Body []byte
}

func (c *Cluster) patch(ctx context.Context, ref object.Ref, patch Patch, dryRun bool) (patched *unstructured.Unstructured, err error) {
	options := metav1.PatchOptions{FieldManager: stamp.FieldManager, FieldValidation: metav1.FieldValidationStrict}
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	err = c.retry(ctx, isTransient, func() (err error) {
		patched, err = c.resource(ref).Patch(ctx, ref.Name, patch.Type, patch.Body, options)
		return err
	})
	return patched, err
}

func (c *Cluster) delete(ctx context.Context, ref object.Ref, uid types.UID) error {
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid}, PropagationPolicy: new(metav1.DeletePropagationBackground)}
	err := c.resource(ref).Delete(ctx, ref.Name, options)
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) { // It is gone, or the name is another object's by now.
		return nil
	}
	return err
}

// retry repeats a request for up to Timeout, and returns its last error.
func (c *Cluster) retry(ctx context.Context, worthRetrying func(error) bool, request func() error) (err error) {
	_ = wait.PollUntilContextTimeout(ctx, retryInterval, c.Timeout, true, func(context.Context) (bool, error) {
		if err = ctx.Err(); err == nil {
			err = request()
		}
		return err == nil || !worthRetrying(err), nil
	})
	return err
}

// isRefusal reports an answer about the write itself, from the schema, a webhook or a policy.
func isRefusal(err error) bool {
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || kube.IsDenial(err)
}

func isTransient(err error) bool {
	return !isRefusal(err) && (kube.IsTemporary(err) || apierrors.IsConflict(err))
}
