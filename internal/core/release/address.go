package release

import (
	"cmp"
	"slices"

	"genstamp.io/genstamp/internal/core/object"
)

// MayHaveAddress reports a kind of which Goal.Address asks something.
func MayHaveAddress(kind object.Kind) bool {
	return slices.Contains([]string{"services", "ingresses.networking.k8s.io", "gateways.gateway.networking.k8s.io"}, kind.Resource())
}

const needsNoAddress = "it is no Ingress, Gateway or LoadBalancer Service"

func (s *Snapshot) readAddress(d *object.Document) {
	type address struct {
		IP       string `json:"ip"`
		Hostname string `json:"hostname"`
		Value    string `json:"value"`
	}
	var spec struct {
		Type string `json:"type"`
	}
	var status struct {
		Addresses    []address `json:"addresses"`
		LoadBalancer struct {
			Ingress []address `json:"ingress"`
		} `json:"loadBalancer"`
	}
	d.Spec.Into(&spec)
	d.Status.Into(&status)
	s.needsAddress = s.Judge.Kind().Kind != "Service" || spec.Type == "LoadBalancer"
	for _, a := range slices.Concat(status.LoadBalancer.Ingress, status.Addresses) {
		s.address = cmp.Or(s.address, a.IP, a.Hostname, a.Value)
	}
}

// withAddress adds the goal of an address to the result of the other goals.
func withAddress(result Result, s *Snapshot) Result {
	switch {
	case !s.needsAddress, !result.Outcome.Passes():
		return result
	case s.address == "":
		return Result{NotReady, "it has no address yet"}
	case result.Outcome == Skipped:
		return Result{Done, "its address is " + s.address}
	}
	return Result{result.Outcome, result.Why + "; its address is " + s.address}
}
