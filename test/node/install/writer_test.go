package install

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	f "genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/node"
)

// write returns an error if it failed, or passed without the webhook. It is given a new number each time.
type write func(round int) error

func apply(manifest *unstructured.Unstructured) error {
	return f.Write{Method: f.Apply}.Send(node.Cluster, manifest).Err
}

func stampedWrite(round int) error {
	id := fmt.Sprint("run-", round)
	reply := f.Write{Method: f.Apply}.Send(node.Cluster, f.Annotated(widgets.Object("shop", 1), f.DeploymentIDKey, id))
	if reply.Err == nil && f.ID(reply.Unstructured) != id {
		return fmt.Errorf("%s was not stamped", id)
	}
	return reply.Err
}

func goodCRDWrite(round int) error {
	crd := f.Kind("gadgets.example.com").CRD(f.Version{Status: f.Good.Status, Description: fmt.Sprint(round)})
	return f.Write{Method: f.Create, DryRun: true}.Send(node.Cluster, crd).Err
}

func badCRDWrite(int) error {
	err := f.Write{Method: f.Create, DryRun: true}.Send(node.Cluster, f.Kind("gizmos.example.com").CRD(f.Missing)).Err
	if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "[missing]") {
		return fmt.Errorf("a bad CRD was not denied: %v", err) //nolint:errorlint // It may be nil.
	}
	return nil
}

// writer repeats each of its writes five times a second.
type writer struct {
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	sent     int
	failures []error
}

func startWriter(t *testing.T, writes []write) *writer {
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	w := &writer{cancel: cancel}
	for _, send := range writes {
		w.workers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
				w.record(send(int(time.Now().UnixMilli())))
			}
		})
	}
	return w
}

func (w *writer) record(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sent++
	if err != nil {
		w.failures = append(w.failures, fmt.Errorf("%s: %w", time.Now().Format(time.StampMilli), err))
	}
}

func (w *writer) stop() (sent int, failures []error) {
	w.cancel()
	w.workers.Wait()
	return w.sent, w.failures
}
