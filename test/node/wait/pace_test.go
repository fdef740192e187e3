package wait

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/node"
)

var turn sync.Mutex

// inTurn runs a command that makes pods once the kubelet has few others to start. Given them all at once, it
// reports a crash so late that the pod seems to have run on.
func inTurn(t *testing.T, term *node.Terminal, command string) {
	turn.Lock()
	defer turn.Unlock()
	awaitPods(t, "", func(pods []corev1.Pod) error {
		if starting := len(slices.DeleteFunc(pods, wasTried)); starting > 3 {
			return fmt.Errorf("%d pods are starting", starting)
		}
		return nil
	})
	term.Must(command)
}

// awaitKubelet waits until the kubelet has tried to start each pod, so that a busy one does not use up a short timeout.
func awaitKubelet(t *testing.T, term *node.Terminal) {
	awaitPods(t, term.Namespace, func(pods []corev1.Pod) error {
		if len(pods) == 0 || len(slices.DeleteFunc(pods, wasTried)) > 0 {
			return errors.New("the pods have not been started")
		}
		return nil
	})
}

func awaitPods(t *testing.T, namespace string, check func([]corev1.Pod) error) {
	bed.Eventually(t, func() error {
		var pods corev1.PodList
		err := node.Cluster.Client.List(t.Context(), &pods, client.InNamespace(namespace))
		if err = errors.Join(err, check(pods.Items)); err != nil {
			time.Sleep(500 * time.Millisecond) // Dozens of tests may be asking.
		}
		return err
	})
}

func wasTried(pod corev1.Pod) bool {
	if pod.Spec.NodeName == "" {
		return len(pod.Status.Conditions) > 0 // The scheduler has refused it.
	}
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	return slices.ContainsFunc(statuses, func(status corev1.ContainerStatus) bool {
		waiting := status.State.Waiting
		return waiting == nil || waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing"
	})
}
