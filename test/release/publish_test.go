// Package release tests what users get from `make publish`, and the quickstart, which begins with that.
package release

import (
	"debug/buildinfo"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// version is not the chart's own, so that it shows where the build's version has arrived.
const version = "9.8.7-rc.1"

const notices = "THIRD_PARTY_NOTICES.txt"

func TestThePublishedChartRunsThePublishedImage(t *testing.T) {
	b := bed.New(t, bed.Options{})
	t.Setenv("DOCKER_CONFIG", t.TempDir()) // None of the user's credentials.
	t.Chdir(t.TempDir())
	registry := startRegistry(t) + "/platform"
	publish(t, registry)

	repository := registry + "/genstamp"
	tagged := repository + ":" + version
	image := tagged + "@" + output(t, bed.Crane("digest", tagged))
	b.Chart = "oci://" + registry + "/charts/genstamp"
	chartFlags := []string{"--plain-http", "--version=" + version}
	bed.Must(t, b.InstallNoWait("monitor: {enabled: true, apiGroups: [example.com]}", append(chartFlags, "--wait", "--timeout=2m")...))
	bed.Must(t, b.AwaitRollout())
	root, err := b.Pull(image)
	bed.Must(t, err)

	t.Run("the pods run from its layers", func(t *testing.T) {
		for _, component := range []string{"webhook", "monitor"} {
			pods := b.Node.Pods(component)
			if len(pods) == 0 {
				t.Fatalf("no %s is running", component)
			}
			running, err := os.Stat(fmt.Sprintf("/proc/%d/exe", pods[0].PID()))
			bed.Must(t, err)
			pulled, err := os.Stat(filepath.Join(root, component))
			bed.Must(t, err)
			if !os.SameFile(running, pulled) {
				t.Errorf("the %s does not run from %s", component, image)
			}
		}
	})

	t.Run("the webhook stamps", func(t *testing.T) {
		const kind f.Kind = "widgets.example.com"
		bed.Must(t, kind.Install(b, f.Good))
		size := 0
		bed.Eventually(t, func() error {
			size++
			reply := f.Write{Method: f.Apply}.Send(b, kind.Object("first", size))
			if reply.Err == nil && f.ID(reply.Unstructured) == "" {
				return errors.New("the object has no correlation ID")
			}
			return reply.Err
		})
	})

	t.Run("the image holds three programs, for an unprivileged user", func(t *testing.T) {
		var file struct {
			OS, Architecture string
			Config           struct {
				User       string
				Entrypoint []string
			}
		}
		bed.Must(t, json.Unmarshal([]byte(output(t, bed.Crane("config", "--platform=linux/"+runtime.GOARCH, image))), &file))
		if got, want := fmt.Sprint(file), "{linux "+runtime.GOARCH+" {65532:65532 [/webhook]}}"; got != want {
			t.Errorf("the image's configuration is %s, want %s", got, want)
		}

		entries, err := os.ReadDir(root)
		bed.Must(t, err)
		var got []string
		for _, entry := range entries {
			if entry.Name() == notices {
				continue
			}
			info, err := entry.Info()
			bed.Must(t, err)
			got = append(got, fmt.Sprint(info.Mode(), " /", entry.Name(), ": ", output(t, exec.Command(filepath.Join(root, entry.Name()), "--version"))))
		}
		want := []string{
			"-rwxr-xr-x /genstamp: genstamp " + version,
			"-rwxr-xr-x /monitor: genstamp monitor " + version,
			"-rwxr-xr-x /webhook: genstamp webhook " + version,
		}
		if !slices.Equal(got, want) {
			t.Errorf("the image holds %q, want %q", got, want)
		}
	})

	t.Run("the image holds the licence of every module in its programs", func(t *testing.T) {
		text, err := os.ReadFile(filepath.Join(root, notices))
		bed.Must(t, err)
		wanted := []string{"go"}
		for _, program := range []string{"genstamp", "monitor", "webhook"} {
			info, err := buildinfo.ReadFile(filepath.Join(root, program))
			bed.Must(t, err)
			for _, module := range info.Deps {
				wanted = append(wanted, module.Path)
			}
		}
		for _, module := range wanted {
			if !strings.Contains(string(text), "\n======== "+module+"/") {
				t.Errorf("%s has nothing from %s", notices, module)
			}
		}
	})

	t.Run("a user's choice of image wins over the published digest", func(t *testing.T) {
		digest := "sha256:" + strings.Repeat("1", 64)
		for values, want := range map[string]string{
			"{}":                image,
			"{tag: patched}":    repository + ":patched",
			"{tag: 9.8.7-rc}":   repository + ":9.8.7-rc",
			"{published: null}": tagged,
			"{repository: registry.example.com/mirror}": "registry.example.com/mirror:" + version,
			"{digest: '" + digest + "'}":                repository + "@" + digest,
			// What --reuse-values brings along from the release before.
			"{published: '" + repository + ":9.8.6@" + digest + "'}": tagged,
		} {
			rendered := b.Helm("image: "+values, append([]string{"template", bed.Release, b.Chart, "--values=-"}, chartFlags...)...)
			bed.Must(t, rendered.Err())
			if got := slices.Compact(imageLine.FindAllString(rendered.Stdout, -1)); !slices.Equal(got, []string{fmt.Sprintf("image: %q", want)}) {
				t.Errorf("with %s the chart has %q, want %s", values, got, want)
			}
		}
	})
}

var imageLine = regexp.MustCompile(`image: ".*"`)

func publish(t *testing.T, registry string) {
	t.Helper()
	cmd := exec.Command("make", "publish", "REGISTRY="+registry, "VERSION="+version)
	cmd.Dir, cmd.Env = bed.Root(), publishEnvironment(t)
	t.Log(output(t, cmd))
}

// publishEnvironment has make build one architecture with the bed's own flags, so that it only has to
// link, and push without TLS and with none of the user's credentials.
func publishEnvironment(t *testing.T) []string {
	return append(os.Environ(), "MAKEFLAGS=", "CHART_REGISTRY=", "PLAIN_HTTP=1", "DOCKER_CONFIG="+t.TempDir(),
		"ARCHES="+runtime.GOARCH, "RELEASE_GOFLAGS=-buildvcs=false "+os.Getenv("GOFLAGS"))
}

// startRegistry returns the address of a registry that ends with the test.
func startRegistry(t *testing.T) string {
	t.Helper()
	port, err := bed.FreePort()
	bed.Must(t, err)
	address := fmt.Sprintf("%s:%d", bed.PodIP, port)
	cmd := bed.Crane("registry", "serve", "--address", address)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run `make tools`", err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	bed.Eventually(t, func() error {
		_, err := bed.Get("http://" + address + "/v2/")
		return err
	})
	return address
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := bed.Run(cmd)
	bed.Must(t, result.Err())
	return strings.TrimSpace(result.Stdout)
}
