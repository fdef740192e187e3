package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
)

// search is that for one release, or for one object.
type search struct {
	cluster *factory.Cluster
	reader  *survey.Reader
	asked   string      // an ID, or TYPE/NAME
	named   *object.Ref // once asked has been found to name a kind
}

// look returns no report only if the cluster has never answered.
func (s *search) look(ctx context.Context) (*report, error) {
	r := &report{asked: s.asked, id: s.asked, namespace: s.cluster.Namespace}
	index, unlisted, err := s.reader.Index(ctx, survey.Everything, r.namespace)
	if err != nil {
		return nil, err
	}
	r.roots, r.unlisted, r.missing = index.Roots(r.id), unlisted, survey.NoSuchID(r.id, r.namespace)
	if len(r.roots) == 0 && strings.Contains(s.asked, "/") {
		err = s.lookByName(ctx, r)
	} else {
		index.Attach(r.roots)
		err = cmp.Or(s.reader.Judge(ctx, r.roots), r.followAppliers(ctx, s.reader))
	}
	r.roots = release.Prune(r.roots)
	r.findCauses(ctx, s.reader)
	return r, cmp.Or(ctx.Err(), err)
}

func (s *search) lookByName(ctx context.Context, r *report) (err error) {
	if s.named == nil {
		targets, err := new(factory.Selection).Named(ctx, s.cluster, []string{s.asked})
		if len(targets) != 1 {
			r.missing = errors.Join(r.missing, err)
			return nil
		}
		s.named = &targets[0].Ref
	}
	if s.named.Kind.Namespaced && r.namespace == "" {
		r.missing = fmt.Errorf("%w; to name an object, give -n and not -A", r.missing)
		return nil
	}
	r.id, r.namespace, r.roots = "", s.named.Namespace, []*release.Node{{Ref: *s.named}}
	r.missing = fmt.Errorf("%s: not found, and no object has the ID %q", s.named, s.asked)
	if err := s.reader.Judge(ctx, r.roots); err != nil || r.roots[0].Snapshot == nil {
		return err
	}
	r.unlisted, err = s.reader.Grow(ctx, survey.Everything, r.roots)
	return err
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
