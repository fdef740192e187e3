package sandbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const trapPath = "/trap"

// trap kills the operator between two writes. It is an admission webhook, as a watch would tell of the first too late.
type trap struct {
	armed    bool
	allowed  int // how many more writes pass
	when     string
	sprungAt time.Time
}

// KillAfter has the operator killed when it has made this many writes and tries another. It is started again at once.
func (o *Operator) KillAfter(writes int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.trap = trap{armed: true, allowed: writes, when: "before its first write"}
}

// Disarm takes KillAfter back.
func (o *Operator) Disarm() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.trap.armed = false
}

// Killed tells of the kill since KillAfter, and of the write before it. The time is zero if there was none.
func (o *Operator) Killed() (at time.Time, when string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.trap.sprungAt, o.trap.when
}

func (o *Operator) admit(ctx context.Context, request admission.Request) admission.Response {
	if request.UserInfo.Username != operatorUser || !changesState(request) {
		return admission.Allowed("")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case !o.trap.armed:
	case o.trap.allowed > 0:
		o.trap.allowed--
		o.trap.when = "after it " + describe(request)
	default:
		o.trap.armed, o.trap.sprungAt = false, time.Now()
		o.kill()
		// The request ends with the process that sent it.
		if err := errors.Join(o.releaseLeases(context.WithoutCancel(ctx)), o.start()); err != nil {
			o.failed(err)
		}
		return admission.Denied("the operator was killed")
	}
	return admission.Allowed("")
}

// bookkeeping are the API groups whose writes say nothing of the operator's work.
var bookkeeping = []string{"coordination.k8s.io", "events.k8s.io", "authentication.k8s.io", "authorization.k8s.io"}

func changesState(request admission.Request) bool {
	resource := request.Resource
	isEvent := resource.Group == "" && resource.Resource == "events"
	if isEvent || slices.Contains(bookkeeping, resource.Group) || ptr.Deref(request.DryRun, false) {
		return false
	}
	return !reflect.DeepEqual(content(request.Object), content(request.OldObject))
}

func content(raw runtime.RawExtension) (o unstructured.Unstructured) {
	_ = o.UnmarshalJSON(raw.Raw) // A creation has no old object, and a deletion no new one.
	unstructured.RemoveNestedField(o.Object, "metadata", "managedFields")
	unstructured.RemoveNestedField(o.Object, "metadata", "resourceVersion")
	return o
}

func describe(request admission.Request) string {
	verb := map[admissionv1.Operation]string{
		admissionv1.Create: "created", admissionv1.Update: "updated", admissionv1.Delete: "deleted",
	}[request.Operation]
	if request.SubResource == "status" {
		verb = "wrote the status of"
	}
	return fmt.Sprintf("%s %s/%s", verb, strings.ToLower(request.Kind.Kind), request.Name)
}

// releaseLeases spares the next process the wait for its dead predecessor's lease.
func (o *Operator) releaseLeases(ctx context.Context) error {
	client, err := coordinationclient.NewForConfig(o.admin)
	if err != nil {
		return err
	}
	leases, err := client.Leases("").List(ctx, metav1.ListOptions{LabelSelector: "!apiserver.kubernetes.io/identity"})
	if err != nil {
		return err
	}
	for _, lease := range leases.Items {
		if len(lease.OwnerReferences) == 0 { // One with an owner may be part of what the sample deploys.
			err = errors.Join(err, client.Leases(lease.Namespace).Delete(ctx, lease.Name, metav1.DeleteOptions{}))
		}
	}
	return err
}
