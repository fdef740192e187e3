//go:build unix

package manifest

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner stops a run as root, as in a container, from taking a file from its owner.
// Other users may not give files away, so a failure is expected.
func keepOwner(file *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
