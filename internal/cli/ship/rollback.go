package ship

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/cli/wait"
	"genstamp.io/genstamp/internal/text/safetext"
)

var errLeftNoRevision = errors.New("this run left no revision")

// latestOfRun returns the revision that a run has made, or an error unless that is the latest of its release.
func latestOfRun(revisions []revision, run string) (revision, error) {
	first := slices.IndexFunc(revisions, func(r revision) bool { return r.run == run })
	if first < 0 {
		return revision{}, errLeftNoRevision
	}
	ours := revisions[first]
	for _, r := range slices.Backward(revisions[first+1:]) {
		if r.release != ours.release {
			continue
		}
		// An upgrade keeps the last revision's label, or has a new one. A rollback takes that of the revision it restores.
		if r.run == "" || slices.ContainsFunc(revisions[:first], func(older revision) bool { return older.run == r.run }) {
			return revision{}, fmt.Errorf("revision %d has already been rolled back, which made revision %d", ours.number, r.number)
		}
		return revision{}, fmt.Errorf("this run made revision %d, and revision %d has followed it", ours.number, r.number)
	}
	return ours, nil
}

// revisionToRestore returns the one that was deployed before a run, or why there must be no rollback. It takes the
// namespace's revisions before the run and now, the oldest first. Helm's default is the previous one, even if it failed.
func revisionToRestore(before, now []revision, run string) (revision, error) {
	ours, err := latestOfRun(now, run)
	if err != nil {
		return revision{}, err
	}
	var previous, deployed revision
	for _, r := range before {
		if r.release != ours.release {
			continue
		}
		if previous = r; r.status == "deployed" {
			deployed = r
		}
	}
	switch {
	case ours.number > previous.number+1:
		return revision{}, fmt.Errorf("revision %d came from elsewhere during this run", ours.number-1)
	case ours.number == 1:
		return revision{}, errors.New("this was the first install")
	case deployed.number == 0:
		return revision{}, errors.New("no revision was deployed before this run")
	}
	return deployed, nil
}

// rollBack ends with a line that says what is live now. The release stays bad, however that goes.
func (s *shipment) rollBack(ctx context.Context, store *store, before []revision) {
	outcome := s.restore(ctx, store, before)
	s.say("%s", outcome)
	if s.options.Format == wait.GitHub {
		fmt.Fprint(s.options.Out, output.Annotation("warning", "title=genstamp", safetext.Line(outcome)))
	}
}

func (s *shipment) restore(ctx context.Context, store *store, before []revision) (outcome string) {
	now, err := store.revisions(ctx, "")
	var to revision
	var content wait.Applied
	if err == nil {
		to, err = revisionToRestore(before, now, store.run)
	}
	if err == nil {
		content, err = store.read(ctx, to)
	}
	if err != nil {
		return "the release failed, and ship did not roll back: " + err.Error()
	}

	for _, hook := range store.content.Hooks {
		s.say("note: a rollback does not stop the hook %s, or undo its work", hook.Ref.Name)
	}
	s.say("rolling %s back to revision %d", to.release, to.number)
	args := append([]string{s.line.args[0], "rollback", to.release, strconv.Itoa(to.number)}, s.line.rollbackFlags...)
	failure, err := s.run(s.process(args), func(context.Context) {})
	if err != nil {
		failure = err.Error()
	}
	if failure != "" {
		return fmt.Sprintf("the release failed, and so did the rollback to revision %d: %s", to.number, failure)
	}

	options := s.options
	options.Format, options.Out, options.Started = wait.Text, io.Discard, time.Now()
	options.PodsMayGo, options.IsRollback = false, true
	outcome = fmt.Sprintf("the release failed, and was rolled back to revision %d, ", to.number)
	switch err := wait.Wait(ctx, s.cluster.Client, content.Objects, options); {
	case err == nil:
		return outcome + "which is ready"
	case errors.Is(err, cli.ErrFindings):
		return outcome + "which is not ready either"
	default:
		return outcome + "which was not judged: " + err.Error()
	}
}
