package bed

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// Crane prepares the registry client, for a registry without TLS.
func Crane(args ...string) *exec.Cmd {
	return exec.Command(Root(".tools", "publish", "bin", "crane"), append(args, "--insecure")...)
}

// program returns the file that a container runs. An image in a registry on PodIP is pulled, and
// FormerImage has the programs that BuildFormer made. Any other stands for those that Build made.
func (b *Bed) program(container corev1.Container) (string, error) {
	if container.Image == FormerImage {
		return Former("bin", filepath.Base(container.Command[0])), nil
	}
	if !strings.HasPrefix(container.Image, PodIP+":") {
		return Binary(filepath.Base(container.Command[0])), nil
	}
	root, err := b.Pull(container.Image)
	return filepath.Join(root, container.Command[0]), err
}

// Pods start side by side, and share an image.
var pulling sync.Mutex

// Pull unpacks an image's layers, unless it has done so before, and returns their folder.
func (b *Bed) Pull(image string) (string, error) {
	pulling.Lock()
	defer pulling.Unlock()
	root := filepath.Join(b.Dir, "images", url.QueryEscape(image))
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	archive := filepath.Join(b.Dir, "image.tar")
	if err := Run(Crane("export", "--platform=linux/"+runtime.GOARCH, image, archive)).Err(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	return root, Run(exec.Command("tar", "--extract", "--preserve-permissions", "--file", archive, "--directory", root)).Err()
}
