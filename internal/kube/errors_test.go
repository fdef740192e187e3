package kube

import (
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestOnlyAWebhookOrAPolicyDenies(t *testing.T) {
	answer := apierrors.NewBadRequest
	for err, want := range map[error]string{
		answer(`admission webhook "a.example.com" denied the request: b denied the request`):  `admission webhook "a.example.com"`,
		fmt.Errorf("writing: %w", answer(`admission webhook "a" denied the request`)):         `admission webhook "a"`,
		answer(`ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no`):           `ValidatingAdmissionPolicy 'p' with binding 'b'`,
		answer(`policy "p" denied request: no`):                                               `policy "p"`,
		answer(`failed calling webhook "a": permission denied while reading the certificate`): "",
		errors.New("the proxy denied the request"):                                            "",
		nil: "",
	} {
		if got := Denier(err); got != want {
			t.Errorf("%v: got %q, want %q", err, got, want)
		}
	}
}
