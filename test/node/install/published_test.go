package install

import (
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/node"
)

const (
	repository = node.Platform + "/genstamp"
	tagged     = repository + ":" + node.Version
	notices    = "THIRD_PARTY_NOTICES.txt"
)

// publishedImage returns the image's name with its digest.
func publishedImage(t *testing.T) string {
	t.Helper()
	bed.Must(t, node.Publish())
	digest := node.Crane("digest", tagged)
	bed.Must(t, digest.Err())
	return tagged + "@" + strings.TrimSpace(digest.Stdout)
}

func TestThePublishedImage(t *testing.T) {
	image, platform := publishedImage(t), "--platform=linux/"+runtime.GOARCH
	term := node.TerminalIn(t, "default")
	bed.Must(t, node.Crane("export", platform, image, filepath.Join(term.Dir, "layers.tar")).Err())
	term.Must("tar --extract --preserve-permissions --file layers.tar && rm layers.tar")

	t.Run("runs the webhook as an unprivileged user", func(t *testing.T) {
		var file struct {
			OS, Architecture string
			Config           struct {
				User       string
				Entrypoint []string
			}
		}
		bed.Must(t, json.Unmarshal([]byte(node.Crane("config", platform, image).Stdout), &file))
		if got, want := fmt.Sprint(file), "{linux "+runtime.GOARCH+" {65532:65532 [/webhook]}}"; got != want {
			t.Errorf("the image's configuration is %s, want %s", got, want)
		}
	})

	t.Run("holds three programs", func(t *testing.T) {
		entries, err := os.ReadDir(term.Dir)
		bed.Must(t, err)
		var got []string
		for _, entry := range entries {
			if entry.Name() == notices {
				continue
			}
			info, err := entry.Info()
			bed.Must(t, err)
			version := term.Run("./" + entry.Name() + " --version").Stdout
			got = append(got, fmt.Sprint(info.Mode(), " /", entry.Name(), ": ", version))
		}
		want := []string{
			"-rwxr-xr-x /genstamp: genstamp " + node.Version + "\n",
			"-rwxr-xr-x /monitor: genstamp monitor " + node.Version + "\n",
			"-rwxr-xr-x /webhook: genstamp webhook " + node.Version + "\n",
		}
		if !slices.Equal(got, want) {
			t.Errorf("the image holds %q, want %q", got, want)
		}
	})

	t.Run("holds the licence of every module in its programs", func(t *testing.T) {
		text, err := os.ReadFile(filepath.Join(term.Dir, notices))
		bed.Must(t, err)
		wanted := []string{"go"}
		for _, program := range []string{"genstamp", "monitor", "webhook"} {
			info, err := buildinfo.ReadFile(filepath.Join(term.Dir, program))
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
}

func TestAUsersChoiceOfImageWinsOverThePublishedDigest(t *testing.T) {
	image, digest := publishedImage(t), "sha256:"+strings.Repeat("1", 64)
	term := node.TerminalIn(t, "default")
	imageLine := regexp.MustCompile(`image: ".*"`)
	for values, want := range map[string]string{
		"{}":                image,
		"{tag: patched}":    repository + ":patched",
		"{tag: '99.0'}":     repository + ":99.0",
		"{published: null}": tagged,
		"{repository: registry.example.com/mirror}": "registry.example.com/mirror:" + node.Version,
		"{digest: '" + digest + "'}":                repository + "@" + digest,
		// What --reuse-values brings along from the release before.
		"{published: '" + repository + ":98.0.0@" + digest + "'}": tagged,
	} {
		term.Write("values.yaml", "ownGroups: []\nimage: "+values)
		rendered := term.Must("helm template --plain-http -f values.yaml " + node.Chart + " --version " + node.Version)
		got := slices.Compact(imageLine.FindAllString(rendered, -1))
		if !slices.Equal(got, []string{fmt.Sprintf("image: %q", want)}) {
			t.Errorf("with %s the chart has %q, want %s", values, got, want)
		}
	}
}
