package ship

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/util/version"

	"genstamp.io/genstamp/internal/cli"
)

// oldestHelm is the first that has --labels.
var oldestHelm = version.MajorMinor(3, 13)

// shipChart runs Helm, and judges what Helm has recorded. A second rendering might differ, and could not read piped values.
func (s *shipment) shipChart(rollback bool) error {
	ctx := s.cmd.Context()
	helmVersion, err := s.helmVersion(ctx)
	if err != nil {
		return err
	}
	store, err := newStore(s.cluster, os.Getenv("HELM_DRIVER"), uuid.NewString())
	if err != nil {
		return err
	}
	var before []revision
	if rollback && !s.line.isDryRun {
		if before, err = store.revisions(ctx, ""); err != nil {
			return err
		}
	}

	var renderer postRenderer
	if s.line.hasPostRenderer {
		s.say("note: Helm takes only one post-renderer, and you gave one, so ship tags nothing")
	} else if renderer, err = s.newPostRenderer(ctx, helmVersion.Major() >= 4); err != nil {
		return fmt.Errorf("cannot set up the post-renderer: %w", err)
	}
	process := s.process(s.line.with(append(renderer.flags, "--labels="+runLabel+"="+store.run)...))
	process.Env = append(os.Environ(), renderer.env...)
	verdict := s.apply(process, store.applied, func() { s.finish(renderer) })
	switch {
	case !errors.Is(verdict, cli.ErrFindings), s.line.isDryRun, ctx.Err() != nil:
	case rollback:
		s.rollBack(ctx, store, before)
	default:
		s.sayIfFollowed(ctx, store)
	}
	return verdict
}

// sayIfFollowed explains a release that seems never to have arrived, because a later revision has taken its place.
func (s *shipment) sayIfFollowed(ctx context.Context, store *store) {
	now, _ := store.revisions(ctx, "") // The verdict stands without it.
	if _, err := latestOfRun(now, store.run); err != nil && !errors.Is(err, errLeftNoRevision) {
		s.say("note: %v", err)
	}
}

func (s *shipment) helmVersion(ctx context.Context) (*version.Version, error) {
	text, err := s.askHelm(ctx, "version", "--template={{.Version}}")
	if err != nil {
		return nil, err
	}
	found, err := version.ParseGeneric(text)
	if err != nil || !found.AtLeast(oldestHelm) {
		return nil, fmt.Errorf("ship needs Helm %s or later, and %s says %.40q", oldestHelm, s.line.program(), text)
	}
	return found, nil
}

// askHelm runs a command that needs no cluster. It gets no standard input, which may hold the user's values.
func (s *shipment) askHelm(ctx context.Context, args ...string) (string, error) {
	text, err := exec.CommandContext(ctx, s.line.args[0], args...).Output()
	if exit, hasRun := errors.AsType[*exec.ExitError](err); hasRun {
		return "", fmt.Errorf("%s %s failed (%w)\n%s", s.line.program(), args[0], err, exit.Stderr)
	} else if err != nil {
		return "", fmt.Errorf("cannot start %s: %w", s.line.program(), err)
	}
	return strings.TrimSpace(string(text)), nil
}
