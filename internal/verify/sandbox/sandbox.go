// Package sandbox runs a throwaway control plane on loopback, with the stamp, and the user's operator against it.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	assetsVariable = "KUBEBUILDER_ASSETS"
	loopback       = "127.0.0.1"
	// stopTimeout is the time that a process gets to end before it is killed. Nothing in it is worth saving.
	stopTimeout = 3 * time.Second
	// startTimeout is for a busy CI runner.
	startTimeout = 2 * time.Minute
)

const howToGetAssets = `It must name a folder with etcd and kube-apiserver. In a kubebuilder project:
  make setup-envtest && export KUBEBUILDER_ASSETS="$(bin/setup-envtest use --bin-dir "$PWD/bin" -p path)"
Elsewhere:
  export KUBEBUILDER_ASSETS="$(go run sigs.k8s.io/controller-runtime/tools/setup-envtest@latest use -p path)"`

// Sandbox is a running control plane.
type Sandbox struct {
	Config *rest.Config // an administrator's

	dir         string
	env         *envtest.Environment
	webhookPort int // the operator's
	operator    *Operator
	untether    func()
	stopServing context.CancelFunc
	serving     sync.WaitGroup
}

// Start starts etcd and kube-apiserver. The operator's own webhooks, if it has any, are expected on webhookPort.
func Start(webhookPort int) (_ *Sandbox, err error) {
	etcd, err := findAsset("etcd")
	if err != nil {
		return nil, err
	}
	apiServer, err := findAsset("kube-apiserver")
	if err != nil {
		return nil, err
	}
	s := &Sandbox{webhookPort: webhookPort, stopServing: func() {}}
	if s.dir, err = os.MkdirTemp("", "genstamp-verify-"); err != nil {
		return nil, err
	}
	if s.untether, err = makeTether(s.dir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	if err := s.startControlPlane(etcd, apiServer); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func findAsset(name string) (string, error) {
	folder := os.Getenv(assetsVariable)
	if folder == "" {
		return "", fmt.Errorf("%s is not set. %s", assetsVariable, howToGetAssets)
	}
	folder, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	path, err := exec.LookPath(filepath.Join(folder, name))
	if err != nil {
		return "", fmt.Errorf("%s is %s, which holds no %s. %s", assetsVariable, folder, name, howToGetAssets)
	}
	return path, nil
}

func (s *Sandbox) startControlPlane(etcd, apiServer string) (err error) {
	ctrllog.SetLogger(logr.Discard())
	log := &output{}
	server := &envtest.APIServer{Path: tethered(s.dir, apiServer), Out: log, Err: log}
	server.Configure().
		Set("advertise-address", loopback).
		Set("endpoint-reconciler-type", "none").
		Set("service-cluster-ip-range", "127.79.0.0/16"). // An operator that calls its Service reaches no other machine.
		// No controller would take their finalizers off a deleted object, and nobody has made a PriorityClass.
		Set("enable-garbage-collector", "false").
		Append("disable-admission-plugins", "StorageObjectInUseProtection", "Priority")
	s.env = &envtest.Environment{
		UseExistingCluster: new(false),
		ControlPlane: envtest.ControlPlane{APIServer: server,
			Etcd: &envtest.Etcd{Path: tethered(s.dir, etcd), Out: log, Err: log}},
		WebhookInstallOptions:    envtest.WebhookInstallOptions{LocalServingHost: loopback},
		ControlPlaneStartTimeout: startTimeout,
		ControlPlaneStopTimeout:  stopTimeout,
	}
	if s.Config, err = s.env.Start(); err != nil {
		return fmt.Errorf("starting the control plane: %w\n%s", err, log.tail())
	}
	return nil
}

// InstallCRDs creates or updates CRDs, and waits until they are served.
func (s *Sandbox) InstallCRDs(crds []*apiextensionsv1.CustomResourceDefinition) error {
	crds = slices.Clone(crds)
	for i, crd := range crds {
		crds[i] = crd.DeepCopy() // The next sample's sandbox needs it as it was.
		s.redirectConversion(crds[i])
	}
	_, err := envtest.InstallCRDs(s.Config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: startTimeout})
	return err
}

// Stop ends every process that was started, and removes every file.
func (s *Sandbox) Stop() error {
	if s.operator != nil {
		s.operator.stop()
	}
	if s.env != nil {
		_ = s.env.Stop() // It reports a process that was slow to end, but has killed it by then.
	}
	s.stopServing()
	s.serving.Wait()
	s.untether()
	return os.RemoveAll(s.dir)
}
