package bed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func (p *Pod) allocatePorts() (err error) {
	p.ports = map[string]int{}
	for _, port := range p.object.Spec.Containers[0].Ports {
		if p.ports[port.Name], err = FreePort(); err != nil {
			return err
		}
	}
	return os.MkdirAll(p.dir, 0o700)
}

// command turns the pod's container into a process. Its arguments stay as the chart rendered them,
// except that ports move to free ones on loopback and mount paths move to the pod's folder.
func (p *Pod) command(ctx context.Context) (*exec.Cmd, error) {
	container := p.object.Spec.Containers[0]
	kubeconfig, err := p.writeKubeconfig(ctx)
	if err != nil {
		return nil, err
	}
	program := Binary(filepath.Base(container.Command[0])) // Whatever the image, it is what Build made.
	cmd := exec.Command(program)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig, "HOME=" + p.dir}
	for _, variable := range container.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+p.resolve(variable))
	}
	for _, mount := range container.VolumeMounts {
		if err := p.writeVolume(ctx, mount); err != nil {
			return nil, err
		}
	}
	for _, arg := range container.Args {
		cmd.Args = append(cmd.Args, p.relocate(arg)...)
	}
	return cmd, nil
}

func (p *Pod) relocate(arg string) []string {
	container := p.object.Spec.Containers[0]
	flag, value, _ := strings.Cut(arg, "=")
	for _, port := range container.Ports {
		switch number := strconv.Itoa(int(port.ContainerPort)); {
		case flag == "--port" && value == number:
			return []string{"--host=" + PodIP, "--port=" + strconv.Itoa(p.ports[port.Name])}
		case value == ":"+number:
			return []string{flag + "=" + p.Address(port.Name)}
		}
	}
	for _, mount := range container.VolumeMounts {
		if strings.HasPrefix(value+"/", mount.MountPath+"/") {
			return []string{flag + "=" + filepath.Join(p.dir, value)}
		}
	}
	return []string{arg}
}

func (p *Pod) resolve(variable corev1.EnvVar) string {
	switch from := variable.ValueFrom; {
	case from == nil:
		return variable.Value
	case from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory":
		return strconv.FormatInt(p.object.Spec.Containers[0].Resources.Limits.Memory().Value(), 10)
	case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.name":
		return p.Name
	case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
		return p.object.Namespace
	default:
		panic(fmt.Sprintf("the bed cannot resolve the variable %s", variable.Name))
	}
}

func (p *Pod) writeVolume(ctx context.Context, mount corev1.VolumeMount) error {
	core, files := p.node.bed.Clientset.CoreV1(), map[string][]byte{}
	for _, volume := range p.object.Spec.Volumes {
		switch {
		case volume.Name != mount.Name:
		case volume.ConfigMap != nil:
			source, err := core.ConfigMaps(p.object.Namespace).Get(ctx, volume.ConfigMap.Name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			for name, text := range source.Data {
				files[name] = []byte(text)
			}
		case volume.Secret != nil:
			source, err := core.Secrets(p.object.Namespace).Get(ctx, volume.Secret.SecretName, metav1.GetOptions{})
			if err != nil {
				return err
			}
			files = source.Data
		}
	}
	return WriteFiles(filepath.Join(p.dir, mount.MountPath), files)
}

// WriteFiles writes files by name into a folder, which it creates if need be.
func WriteFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// writeKubeconfig gives the process its service account's token, so that the chart's RBAC applies.
func (p *Pod) writeKubeconfig(ctx context.Context) (string, error) {
	b := p.node.bed
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 3600))}}
	token, err := b.Clientset.CoreV1().ServiceAccounts(p.object.Namespace).CreateToken(ctx, p.object.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return "", err
	}
	path := filepath.Join(p.dir, "kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"bed": {Server: b.Config.Host, CertificateAuthorityData: b.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: token.Status.Token}},
		Contexts:       map[string]*clientcmdapi.Context{"bed": {Cluster: "bed", AuthInfo: "pod", Namespace: p.object.Namespace}},
		CurrentContext: "bed",
	}, path)
}
