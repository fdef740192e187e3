package release

import (
	"errors"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
)

func skipping(text string) Goal {
	skip, _ := ParseSkip(text)
	return with(func(g *Goal) { g.Skips, g.Strict = []Skip{skip}, true })
}

func TestOnlyALiveReadingDecides(t *testing.T) {
	good, bad := order("a", isTrue), order("a", "phase: Pending")
	stable := with(func(g *Goal) { g.StableFor = time.Minute })
	silent := func(o *thing) { o.unanswered = true }
	check(t, map[string]situation{
		"no answer":                 {looks: once(good.changed(silent)), want: Unknown, why: "has not answered"},
		"no connection":             {looks: once(good.unread(errAway)), want: Undecidable, why: "refused"},
		"a conversion that fails":   {looks: once(good.unread(apierrors.NewInternalError(errors.New("conversion")))), want: Unknown},
		"forbidden":                 {looks: once(good.unread(errForbidden)), want: Undecidable, why: "forbidden"},
		"lost while it was ready":   {goal: stable, looks: inTurn(good, good.unread(errAway).after(time.Hour)), want: Unknown},
		"lost while it was unready": {looks: inTurn(bad, bad.unread(errAway)), want: Unknown},
		"lost after it was done":    {goal: current, looks: inTurn(good, good.changed(silent)), want: Unknown},
		"back again":                {looks: inTurn(bad, bad.unread(errAway), good), want: Done},

		"plain data is forbidden": {looks: once(thing{kind: configMaps, name: "a"}.shipped("").unread(errForbidden)), want: Skipped},
		"a CRD is forbidden":      {looks: once(thing{kind: object.CRDs, name: "a"}.shipped("").unread(errForbidden)), want: Unverified},
		"a child is forbidden":    {looks: once(good.with(web(0).unread(errForbidden))), want: Done},
		"a child is lost":         {looks: once(good.with(web(1).unread(errAway))), want: Unknown, why: "beneath it"},
		"a list is lost":          {looks: once(good.changed(func(o *thing) { o.unlisted = errAway })), want: Unknown},
		"its pods are lost":       {looks: once(web(1).changed(func(o *thing) { o.unlisted = errAway })), want: Unknown},

		"it is skipped":          {goal: skipping("order/a"), looks: once(bad.with(web(0))), want: Skipped},
		"its child is skipped":   {goal: skipping("deployment"), looks: once(good.with(web(0))), want: Done},
		"another one is skipped": {goal: skipping("order/b"), looks: once(bad), want: NotReady},
		"a flapping pod is, too": {goal: skipping("pod"), looks: once(web(1, runningFor(time.Second))), want: Done},
	})
}
