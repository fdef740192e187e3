package workloads

import (
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/verify/record"
)

var sliceKind = object.Kind{Group: discoveryv1.GroupName, Version: "v1", Plural: "endpointslices",
	Kind: "EndpointSlice"}

// addressOf picks from the multicast range for documentation. A connection to it fails at once, and reaches nobody.
func addressOf(key object.Key) string {
	return fmt.Sprintf("233.252.0.%d", 1+xxhash.Sum64String(key.String())%254)
}

// makePod leaves a pod that is not ready Pending. None has a node, so the API server calls no kubelet,
// and deletes at once.
func (p *Player) makePod(ctx context.Context, c child, spec *corev1.PodSpec, ready bool) error {
	c.body = fields{"spec": spec}
	if ready {
		c.status = runningPod(object.Key{Namespace: c.owner.Ref.Namespace, Name: c.name}, spec)
	}
	_, err := p.ensure(ctx, c)
	return err
}

func podSpecOf(pod *record.Write) *corev1.PodSpec {
	spec := &corev1.PodSpec{}
	object.Raw(pod.Spec).Into(spec)
	return spec
}

// expose lists the ready pods of a Service, and gives a load balancer its address.
func (p *Player) expose(ctx context.Context, service *record.Write, live []*record.Write) error {
	var spec corev1.ServiceSpec
	object.Raw(service.Spec).Into(&spec)
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		balancer := fields{"loadBalancer": fields{"ingress": []fields{{"ip": addressOf(service.Ref.Key)}}}}
		if err := p.report(ctx, service, balancer); err != nil {
			return err
		}
	}
	if len(spec.Selector) == 0 {
		return nil
	}
	selected := record.Where(live, func(w *record.Write) bool {
		return w.Is(record.Pods) && p.hasReported(w) && w.Ref.Namespace == service.Ref.Namespace &&
			labels.SelectorFromSet(spec.Selector).Matches(labels.Set(w.Labels))
	})
	endpoints, ports := []fields{}, []fields{}
	for _, pod := range selected {
		endpoints = append(endpoints, fields{
			"addresses": []string{addressOf(pod.Ref.Key)}, "conditions": fields{"ready": true, "serving": true},
			"targetRef": fields{"kind": "Pod", "namespace": pod.Ref.Namespace, "name": pod.Ref.Name},
		})
	}
	for _, port := range spec.Ports {
		if number := portNumber(port.TargetPort, selected); number != 0 {
			ports = append(ports, fields{"name": port.Name, "protocol": port.Protocol, "port": number})
		}
	}
	_, err := p.ensure(ctx, child{
		kind: sliceKind, name: service.Ref.Name + "-verify", owner: service,
		labels: withEntries(service.Labels, discoveryv1.LabelServiceName, service.Ref.Name),
		body:   fields{"addressType": discoveryv1.AddressTypeIPv4, "endpoints": endpoints, "ports": ports},
	})
	return err
}

// portNumber returns 0 for a name that no container has.
func portNumber(target intstr.IntOrString, pods []*record.Write) int32 {
	for _, pod := range pods {
		for _, container := range podSpecOf(pod).Containers {
			for _, port := range container.Ports {
				if target.Type == intstr.String && port.Name == target.StrVal {
					return port.ContainerPort
				}
			}
		}
	}
	return target.IntVal
}
