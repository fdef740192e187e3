package doctor

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

// lock is an object to which every write is denied, because of annotations of genstamp's that it already holds.
type lock struct {
	denial
	keys []string // taking these off frees it
	// putBack is true if the webhook would undo that, until the kind is no longer stamped.
	putBack bool
}

// findLocks tries every object that holds a key, once a sample has shown a reason to: each needs a
// command of its own. One that is being deleted is never a sample, and a lock would keep its finalizers on.
func (r *dryRunner) findLocks(ctx context.Context, objects []*summary) {
	suspect := r.sawDenial || r.mirror != nil
	for _, o := range objects {
		if !o.holdsKeys() || o.controlled || !suspect && !o.terminating {
			continue
		}
		_, err := r.send(ctx, o, write{})
		if isFailedCall(err) || ctx.Err() != nil {
			return
		}
		if found := r.explainByLock(ctx, o, err); found != nil {
			r.locks = append(r.locks, *found)
		}
	}
}

// explainByLock returns nil unless the keys that an object holds are why a write that changes nothing was denied.
func (r *dryRunner) explainByLock(ctx context.Context, o *summary, denied error) *lock {
	if !kube.IsDenial(denied) || !o.holdsKeys() {
		return nil
	}
	written, all := o.heldKeys()
	for _, keys := range slices.CompactFunc([][]string{written, all}, slices.Equal) {
		reply, err := r.send(ctx, o, removing(keys...))
		stays := func(key string) bool { return reply.Metadata.Annotations[key] != "" }
		if err == nil && !slices.ContainsFunc(keys, stays) {
			return &lock{denial: denial{o, denied}, keys: keys}
		}
		if r.viaWebhook && r.freedIfOwned(ctx, o, keys) {
			return &lock{denial: denial{o, denied}, keys: keys, putBack: true}
		}
	}
	// A policy that spares owned objects shows nothing above, but may name the key.
	if r.viaWebhook && r.stamps(o) && strings.Contains(denied.Error(), stamp.KeyPrefix) {
		return &lock{denial: denial{o, denied}, keys: all, putBack: true}
	}
	return nil
}

// freedIfOwned tries the removal on an owned object, where the webhook does not put a stamp back.
func (r *dryRunner) freedIfOwned(ctx context.Context, o *summary, keys []string) bool {
	_, withKeys := r.send(ctx, o, write{}.owned())
	_, withoutKeys := r.send(ctx, o, removing(keys...).owned())
	return kube.IsDenial(withKeys) && withoutKeys == nil
}

// heldKeys returns the keys that genstamp wrote on an object, and those along with the ones that its users did.
// A key of copyTo is known by its value, as the configuration does not outlive an uninstall.
func (o *summary) heldKeys() (written, all []string) {
	id, stamped := o.annotations[stamp.IDKey]
	for _, key := range slices.Sorted(maps.Keys(o.annotations)) {
		switch {
		case key == stamp.DeploymentIDKey || key == health.IgnoreKey:
			all = append(all, key)
		case strings.HasPrefix(key, stamp.KeyPrefix) || stamped && o.annotations[key] == id:
			written, all = append(written, key), append(all, key)
		}
	}
	return written, all
}

// lockedObject is a lock as the report gives it.
type lockedObject struct {
	Namespace    string `json:"namespace"`
	Name         string `json:"name"`
	Command      string `json:"command"`
	RestartsPods bool   `json:"restartsPods"`
	AfterValues  bool   `json:"afterValues"` // the command works only once the values are installed
}

// describe takes the workloads beneath the object, and the flags by which kubectl finds the same cluster.
func (l lock) describe(workloads []*summary, clusterFlags []string) lockedObject {
	o := l.sample
	words := []string{"kubectl", "annotate", o.Kind.Resource(), o.Name}
	if o.Namespace != "" {
		words = append(words, "-n", o.Namespace)
	}
	words = append(words, clusterFlags...)
	restarts := false
	for _, key := range l.keys {
		words = append(words, key+"-")
		restarts = restarts || slices.ContainsFunc(workloads, func(w *summary) bool { return w.podAnnotations.has(key) })
	}
	return lockedObject{Namespace: o.Namespace, Name: o.Name, Command: shellLine(words), RestartsPods: restarts, AfterValues: l.putBack}
}

var plainWord = regexp.MustCompile(`^[\w@:=./-]+$`)

func shellLine(words []string) string {
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// judgeLocks takes the place of the finding about a refused stamp, as values alone do not free an object.
func (d *diagnosis) judgeLocks() {
	first := d.locks[0]
	message := fmt.Sprintf("%s already holds genstamp's annotations, and every write to it is denied for them: %v.", first.sample.Ref, first.err)
	var fix remedy
	if slices.ContainsFunc(d.locks, func(l lock) bool { return l.putBack }) || d.stamps() && d.stampDenial != nil {
		fix = stopStamping
	}
	f := d.add(refusesStamp, fix, message)
	f.NeedsAction = true
	for _, l := range d.locks {
		f.Locked = append(f.Locked, l.describe(d.workloads[l.sample], d.cluster.kubectlFlags))
	}
}
