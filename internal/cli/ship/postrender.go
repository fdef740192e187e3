package ship

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/tag"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/pkg/config"
)

const (
	postRenderName = "ship-post-renderer"
	folderVariable = "GENSTAMP_SHIP_FOLDER"
	// programVariable holds this program's path, which Helm 4 would cut at each space if its plugin named it.
	programVariable = "GENSTAMP_SHIP_PROGRAM"

	orderFile, receiptFile = "order.json", "receipt.json"

	plugin = `apiVersion: v1
name: genstamp-ship
version: 1.0.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: $` + programVariable + "\n"
)

// postRenderer is how Helm is made to run this program on its manifest. Its folder never holds that manifest.
type postRenderer struct {
	folder     string
	flags, env []string
}

// order is what ship tells the post-renderer.
type order struct {
	ID     string
	Config config.Config
}

// receipt is what the post-renderer tells ship, since Helm hides its standard error.
type receipt struct {
	Undecided []string
	Refusal   string // why it has tagged nothing
	Failure   string // why it has stopped Helm
}

func (s *shipment) newPostRenderer(ctx context.Context, needsPlugin bool) (r postRenderer, err error) {
	program, err := os.Executable()
	if err != nil {
		return r, err
	}
	if r.folder, err = os.MkdirTemp("", "genstamp-ship-"); err != nil {
		return r, err
	}
	r.env = []string{folderVariable + "=" + r.folder, programVariable + "=" + program}
	o := order{ID: s.id, Config: *s.tagging}
	if !s.tagging.NamesOwnGroups() {
		o.Config.OwnGroups = nil
	}
	if err = writeJSON(filepath.Join(r.folder, orderFile), o); err == nil && needsPlugin {
		var plugins string
		plugins, err = s.addPlugin(ctx, r.folder)
		dryRun, _ := json.Marshal(s.line.with("--dry-run=server", "--output=json")) // Strings always encode.
		program, r.env = "genstamp-ship", append(r.env, "HELM_PLUGINS="+plugins, dryRunVariable+"="+string(dryRun))
	}
	if err != nil {
		_ = os.RemoveAll(r.folder) // The first error says more.
	}
	r.flags = []string{"--post-renderer=" + program, "--post-renderer-args=" + postRenderName}
	return r, err
}

// addPlugin returns the value of HELM_PLUGINS under which Helm 4 finds the post-renderer, and the user's own plugins too.
func (s *shipment) addPlugin(ctx context.Context, folder string) (string, error) {
	theirs, err := s.askHelm(ctx, "env", "HELM_PLUGINS")
	own := filepath.Join(folder, "genstamp-ship")
	err = cmp.Or(err, os.Mkdir(own, 0o700), os.WriteFile(filepath.Join(own, "plugin.yaml"), []byte(plugin), 0o600))
	// Where Helm looks for a plugin that downloads, as for s3:// or secrets://, it takes a list of folders for one.
	if strings.ContainsRune(theirs, filepath.ListSeparator) || !linkAll(theirs, folder) {
		folder += string(filepath.ListSeparator) + theirs
	}
	return folder, err
}

// linkAll reports whether it could link all that one folder holds into another. On Windows that takes a privilege.
func linkAll(from, to string) bool {
	from, err := filepath.Abs(from)
	entries, _ := os.ReadDir(from) // There is none until the first plugin is installed.
	for _, entry := range entries {
		err = cmp.Or(err, os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err == nil
}

// finish removes the post-renderer's folder, and tells what it left untagged.
func (s *shipment) finish(r postRenderer) {
	if r.folder == "" {
		return
	}
	var told receipt
	_ = readJSON(filepath.Join(r.folder, receiptFile), &told) // Helm may have failed before it rendered.
	if err := os.RemoveAll(r.folder); err != nil {
		s.say("warning: %v", err)
	}
	s.sayUndecided(told.Undecided)
	if told.Refusal != "" {
		s.say("warning: nothing was tagged: %s", told.Refusal)
	}
	if told.Failure != "" {
		s.say("nothing was applied: %s", told.Failure)
	}
}

// PostRenderCommand returns the hidden command that Helm runs for ship.
func PostRenderCommand() *cobra.Command {
	return &cobra.Command{
		Use:    postRenderName,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			rendered, err := cli.Load(cmd.Context(), func() ([]byte, error) { return io.ReadAll(cmd.InOrStdin()) })
			folder := os.Getenv(folderVariable)
			var o order
			if err := cmp.Or(err, readJSON(filepath.Join(folder, orderFile), &o)); err != nil {
				return err
			}
			if err := refuseLostAnnotations(cmd.Context(), rendered); err != nil {
				return errors.Join(err, writeJSON(filepath.Join(folder, receiptFile), receipt{Failure: err.Error()}))
			}
			tagged, told := o.carryOut(rendered)
			_, err = cmd.OutOrStdout().Write(tagged)
			return cmp.Or(err, writeJSON(filepath.Join(folder, receiptFile), told))
		},
	}
}

// carryOut passes on a manifest that it cannot tag. If that is broken, Helm says so in its own words.
func (o order) carryOut(rendered []byte) ([]byte, receipt) {
	if len(bytes.TrimSpace(rendered)) == 0 { // Helm refuses an empty answer, although a chart may have only hooks.
		return []byte("# no objects\n"), receipt{}
	}
	result, err := tag.Manifest(manifest.FileOf("Helm's manifest", rendered), o.ID, &o.Config)
	if err != nil {
		return rendered, receipt{Refusal: err.Error()}
	}
	return result.Output, receipt{Undecided: result.Undecided}
}

func writeJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func readJSON[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
