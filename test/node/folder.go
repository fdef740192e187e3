package node

import (
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"genstamp.io/genstamp/test/bed"
)

//go:embed config
var config embed.FS

const (
	systemPath = "/usr/sbin:/usr/bin:/sbin:/bin"
	busybox    = "/bin/busybox"
)

// programs returns those that the node runs from the checkout.
func programs() []string {
	paths := []string{bed.Root(".tools", "publish", "bin", "crane")}
	for _, name := range []string{
		"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy", "kubelet",
	} {
		paths = append(paths, bed.Tool(name))
	}
	return paths
}

// checkRequirements names all that is missing at once.
func checkRequirements() error {
	var missing []string
	if os.Geteuid() != 0 {
		missing = append(missing, "root, to give the node a range of user IDs")
	}
	for _, debian := range []struct{ program, pkg string }{
		{"containerd", "containerd"},
		{"runc", "runc"},
		{"iptables", "iptables"},
		{"ip", "iproute2"},
		{"/usr/lib/cni/bridge", "containernetworking-plugins"},
		{busybox, "busybox-static"},
	} {
		holdsIt := func(dir string) bool { return exists(filepath.Join(dir, debian.program)) }
		if !slices.ContainsFunc(filepath.SplitList("/:"+systemPath), holdsIt) {
			missing = append(missing, fmt.Sprintf("%s, from Debian's package %s", debian.program, debian.pkg))
		}
	}
	for _, path := range append(programs(), bed.Tool("kubectl"), bed.Tool("helm")) {
		if !exists(path) {
			missing = append(missing, path)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("run `make test-node` as root. These are missing:\n  %s", strings.Join(missing, "\n  "))
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// furnish puts all that the node needs into its folder, since its user may not be able to read the checkout.
func furnish(folder string) error {
	if err := errors.Join(os.CopyFS(folder, config), writeCredentials(folder)); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bin := filepath.Join(folder, "bin")
	for _, args := range [][]string{
		{"-D", self, filepath.Join(bin, initName)},
		append(programs(), bin),
	} {
		if err := bed.Run(exec.Command("install", args...)).Err(); err != nil {
			return err
		}
	}
	return filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chown(path, firstID, firstID))
	})
}

// writeCredentials makes one key, which serves TLS and signs service accounts' tokens, and one administrator.
func writeCredentials(folder string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey(address, []net.IP{net.ParseIP(apiServiceAddress)}, nil)
	if err != nil {
		return err
	}
	token := rand.Text()
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			"node": {Server: "https://" + address + ":6443", CertificateAuthorityData: certificate},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"node": {Cluster: "node", AuthInfo: "admin"}},
		CurrentContext: "node",
	})
	if err != nil {
		return err
	}
	return bed.WriteFiles(folder, map[string][]byte{
		"server.crt": certificate,
		"server.key": key,
		"users.csv":  []byte(token + ",admin,admin,system:masters\n"),
		"kubeconfig": kubeconfig,
	})
}
