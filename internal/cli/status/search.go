package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
)

// search is that for one release, or for one object.
type search struct {
	cluster *factory.Cluster
	reader  *survey.Reader
	asked   string           // an ID, or TYPE/NAME
	named   []release.Target // once asked has been found to name a kind
}

// look returns no report only if the cluster has never answered.
func (s *search) look(ctx context.Context) (*report, error) {
	r := &report{asked: s.asked, id: s.asked, namespace: s.cluster.Namespace}
	found, err := s.reader.Index(ctx, r.namespace)
	if err != nil {
		return nil, err
	}
	targets := found.Targets(r.id)
	r.gaps, r.incomplete, r.missing = found.Gaps, found.Incomplete, survey.NoSuchID(r.id, r.namespace)
	if len(targets) == 0 && strings.Contains(s.asked, "/") {
		targets = s.byName(ctx, r)
	}
	err = r.judge(s.reader.Read(ctx, targets), s.cluster.Now())
	return r, cmp.Or(ctx.Err(), err)
}

func (s *search) byName(ctx context.Context, r *report) []release.Target {
	if s.named == nil {
		targets, err := new(factory.Selection).Named(ctx, s.cluster, []string{s.asked})
		if len(targets) != 1 {
			r.missing = errors.Join(r.missing, err)
			return nil
		}
		s.named = targets
	}
	ref := s.named[0].Ref
	if ref.Kind.Namespaced && r.namespace == "" {
		r.missing = fmt.Errorf("%w; to name an object, give -n and not -A", r.missing)
		return nil
	}
	r.id, r.namespace = "", ref.Namespace
	r.missing = fmt.Errorf("%s: not found, and no object has the ID %q", ref, s.asked)
	return s.named
}

func (s *search) showOnce(ctx context.Context, screen *screen) (*report, error) {
	r, err := s.look(ctx)
	if err != nil {
		return nil, err
	}
	if len(r.roots) == 0 {
		if err := s.cluster.CheckNamespace(ctx, r.namespace); err != nil {
			return nil, err
		}
	}
	return r, screen.show(r, r.warnings())
}

// keepShowing returns the last report, once it is interrupted.
func (s *search) keepShowing(ctx context.Context, screen *screen) (last *report, unread error) {
	for unread = factory.ErrInterrupted; ; s.reader.Await(ctx, refreshEvery) {
		r, err := s.look(ctx)
		switch {
		case ctx.Err() != nil:
			return last, unread
		case r == nil: // The cluster has never answered.
			return nil, err
		}
		last, unread = r, err
		if err != nil {
			screen.warn([]string{"warning: trying again: " + err.Error()})
			continue
		}
		warnings := r.warnings()
		if len(r.roots) == 0 {
			warnings = append(warnings, "waiting: "+r.result().Error())
		}
		if err := screen.show(r, warnings); err != nil {
			return nil, err
		}
	}
}
