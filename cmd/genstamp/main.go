// Command genstamp gates releases, finds stale status and checks CRDs. Named kubectl-genstamp, it is a kubectl plugin.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	_ "k8s.io/client-go/plugin/pkg/client/auth"
	"k8s.io/klog/v2"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/root"
	"genstamp.io/genstamp/internal/text/safetext"
)

func main() { os.Exit(run()) }

func run() int {
	klog.SetLogger(klog.Logger{}) // Whatever of client-go's log matters also comes back as an error.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.

	err := root.Command(filepath.Base(os.Args[0])).ExecuteContext(ctx)
	code := cli.ExitCode(err)
	if code == cli.ExitFailed {
		prefix := "genstamp: "
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(os.Stderr, prefix+safetext.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
			prefix = "  "
		}
	}
	return code
}
