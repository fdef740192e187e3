package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/test/bed"
)

// contender is a running server, with its paths for the two jobs.
type contender struct {
	*bed.Server
	name            string
	stamp, validate string
	judges          bool // false for the floor, whose answer is always the same
}

func chartMemoryLimit(b *testing.B) int64 {
	text, err := os.ReadFile(bed.Root("deploy", "helm", "values.yaml"))
	bed.Must(b, err)
	var values struct {
		Resources struct {
			Limits struct{ Memory resource.Quantity }
		}
	}
	bed.Must(b, yaml.Unmarshal(text, &values))
	return values.Resources.Limits.Memory.Value()
}

// startGenstamp runs the webhook as the README's install does: its config, its environment, logs and metrics on.
func startGenstamp(b *testing.B) contender { return startGenstampWith(b) }

func startGenstampWith(b *testing.B, helmFlags ...string) contender {
	rendered := bed.Render("", append(helmFlags, "--show-only=templates/configmap.yaml")...)
	bed.Must(b, rendered.Err())
	var configMap struct{ Data map[string]string }
	bed.Must(b, yaml.Unmarshal([]byte(rendered.Stdout), &configMap))
	config := filepath.Join(b.TempDir(), "config.yaml")
	bed.Must(b, os.WriteFile(config, []byte(configMap.Data["config.yaml"]), 0o600))
	server := bed.StartWebhook(b, []string{fmt.Sprint("GOMEMLIMIT=", chartMemoryLimit(b))}, "--config", config)
	return contender{server, "genstamp", "/stamp", "/validate-crd", true}
}

func startUsual(b *testing.B) contender {
	bed.Must(b, bed.Run(exec.Command("go", "build", "-o", bed.Binary("peer"), "./peer")).Err())
	s := bed.NewServer(b)
	s.Start(b, exec.Command(bed.Binary("peer"), "--host", bed.PodIP, "--port", strconv.Itoa(s.Port), "--cert-dir", s.Dir))
	return contender{s, "usual way", "/stamp", "/validate-crd", true}
}

func startFloor(b *testing.B) contender {
	return contender{startUsual(b).Server, "floor", "/floor", "/floor", false}
}

func startOPA(b *testing.B) contender {
	s := bed.NewServer(b)
	s.Start(b, exec.Command(bed.Root(".tools", "opa", "bin", "opa"), "run", "--server", "--skip-version-check", "--log-level=error",
		"--addr=https://"+s.Address, "--tls-cert-file", filepath.Join(s.Dir, "tls.crt"), "--tls-private-key-file", filepath.Join(s.Dir, "tls.key"),
		"peer/policy.rego"))
	return contender{s, "OPA", "/v0/data/peer/stamp", "/v0/data/peer/validate", true}
}

// send sends a review and checks the answer.
func (c contender) send(j job) error {
	path := c.stamp
	if j.validate {
		path = c.validate
	}
	response, err := c.Client.Post("https://"+c.Address+path, "application/json", bytes.NewReader(j.body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK || c.judges && !bytes.Contains(answer, []byte(j.answer)) {
		return fmt.Errorf("%s, %s: %s: %.300s", c.name, j.name, response.Status, answer)
	}
	return err
}

// cpu returns the CPU time of all the process's threads, from its clock, which is finer than /proc's ticks.
func (c contender) cpu(b *testing.B) time.Duration {
	const schedulerClock = 2
	var t unix.Timespec
	bed.Must(b, unix.ClockGettime(int32(^c.Cmd.Process.Pid<<3|schedulerClock), &t))
	return time.Duration(t.Nano())
}

// megabytes returns VmRSS or VmHWM, the process's resident memory or its peak.
func (c contender) megabytes(b *testing.B, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.Cmd.Process.Pid))
	bed.Must(b, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	kibibytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	bed.Must(b, err)
	return kibibytes * 1024 / 1e6
}

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)*p/100]
}

// table prints rows whose columns are separated by tabs, when the benchmark ends.
func table(b *testing.B, heading string) func(format string, args ...any) {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "\n%s\n", heading)
	b.Cleanup(func() { w.Flush() })
	return func(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }
}
