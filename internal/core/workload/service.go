package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"genstamp.io/genstamp/internal/core/object"
)

// Service is one that selects pods.
type Service struct {
	Selector labels.Set
	headless bool
	targets  []intstr.IntOrString
}

// ReadService returns nil for a Service that selects none, as one that names a host or has endpoints of its own.
func ReadService(d *object.Document) *Service {
	var spec corev1.ServiceSpec
	d.Spec.Into(&spec)
	if len(spec.Selector) == 0 || spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	s := &Service{Selector: spec.Selector, headless: spec.ClusterIP == corev1.ClusterIPNone}
	for _, port := range spec.Ports {
		s.targets = append(s.targets, port.TargetPort)
	}
	return s
}

// Selects reports whether a pod has its labels.
func (s *Service) Selects(t Template) bool {
	return labels.SelectorFromValidatedSet(s.Selector).Matches(labels.Set(t.Labels))
}

// Reaches reports whether one of its ports leads to a pod. A number always does, as a container need not declare its ports.
func (s *Service) Reaches(t Template) bool {
	leadsThere := func(target intstr.IntOrString) bool {
		return target.Type == intstr.Int || slices.Contains(t.PortNames, target.StrVal)
	}
	return s.Selects(t) && (len(s.targets) == 0 || slices.ContainsFunc(s.targets, leadsThere))
}

// IsMeantFor reports a Service that plainly belongs in front of a template, whatever the values of its selector.
func (s *Service) IsMeantFor(t Template) bool {
	for key := range s.Selector {
		if _, labelled := t.Labels[key]; !labelled {
			return false
		}
	}
	return !s.headless
}

// Ports returns where it sends traffic, for people to read.
func (s *Service) Ports() (ports []string) {
	for _, target := range s.targets {
		ports = append(ports, target.String())
	}
	return ports
}
