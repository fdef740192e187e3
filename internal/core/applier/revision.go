package applier

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// shortestHash is what Git abbreviates to.
const shortestHash = 7

// Revision is one that a user asks for: whole, as an applier spells it, or the start of a commit or digest.
type Revision string

// ParseRevision refuses what could match by accident.
func ParseRevision(text string) (Revision, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return "", errors.New("it is empty")
	case isHex(text) && len(text) < shortestHash:
		return "", fmt.Errorf("%s is too short: a commit or digest needs at least %d digits", text, shortestHash)
	}
	return Revision(text), nil
}

// Matches reports whether r names a revision such as main@sha1:<commit>, sha256:<digest> or 1.4.0+<start of either>.
func (r Revision) Matches(revision string) bool {
	r, revision = Revision(withoutV(string(r))), withoutV(revision)
	if tag, _, _ := strings.Cut(revision, "@"); string(r) == tag && isVersion(tag) {
		return true
	}
	version, build, hasBuild := strings.Cut(revision, "+")
	build, _, _ = strings.Cut(build, ".") // Flux adds a generation where a chart has values files.
	if string(r) == revision || string(r) == version && isHex(build) {
		return true
	}
	if hasBuild {
		revision = version + "+" + build
	}
	wantedRef, wanted := splitRevision(string(r))
	ref, hash := splitRevision(revision)
	if !isHex(wanted) || len(wanted) < shortestHash || wantedRef != "" && ref != "" && wantedRef != ref {
		return false
	}
	if hasBuild && len(build) >= shortestHash && strings.HasPrefix(wanted, build) {
		return true
	}
	return isHex(hash) && strings.HasPrefix(hash, wanted)
}

// splitRevision returns the branch, tag or version, if there is one, and what may be a hash.
func splitRevision(revision string) (ref, hash string) {
	i := strings.LastIndexAny(revision, ":/+")
	ref, hash = revision[:max(i, 0)], strings.ToLower(revision[i+1:])
	if i >= 0 && revision[i] == ':' { // What stands before the colon is the algorithm.
		ref = ref[:max(strings.LastIndex(ref, "@"), 0)]
	}
	return ref, hash
}

var versionStart = regexp.MustCompile(`^v?\d+\.\d+`)

func isVersion(text string) bool { return versionStart.MatchString(text) }

// withoutV spells a version as Helm does.
func withoutV(revision string) string {
	if isVersion(revision) {
		return strings.TrimPrefix(revision, "v")
	}
	return revision
}

func isHex(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdefABCDEF") == "" }

// Names reports whether the attempt is on r.
func (a Attempt) Names(r Revision) bool { return slices.ContainsFunc(a.Revisions, r.Matches) }

// String names the attempt's revisions.
func (a Attempt) String() string {
	if len(a.Revisions) == 0 {
		return "no revision"
	}
	return strings.Join(a.Revisions, ", ")
}

// Log is the attempts that one applier was seen to finish, newest first. Its status forgets: an error
// is gone while it tries again, and a build that failed leaves no trace once the next revision comes.
type Log []Attempt

// With returns the log after a look at the applier.
func (l Log) With(s *Status) Log {
	if s.Present.Stage == Applying {
		return l
	}
	return append(Log{s.Present}, slices.DeleteFunc(slices.Clone(l), s.Present.isOn)...)
}

// Complete returns the status with what the log knows: its present attempt stays Failed while it is tried again,
// and its past has the whole errors.
func (l Log) Complete(s *Status) *Status {
	complete := *s
	if s.Present.Stage == Applying && len(l) > 0 && l[0].Stage == Failed && l[0].isOn(s.Present) {
		complete.Present = l[0]
	}
	// The status may know of a later try than the log, which sees only some moments.
	isOutdated := func(seen Attempt) bool {
		i := slices.IndexFunc(s.Past, seen.isOn)
		return i >= 0 && s.Past[i].Stage != seen.Stage
	}
	complete.Past = slices.Concat(slices.DeleteFunc(slices.Clone(l), isOutdated), s.Past)
	return &complete
}

func (a Attempt) isOn(other Attempt) bool { return slices.Equal(a.Revisions, other.Revisions) }

// Earlier returns how the last finished attempt on r ended.
func (s *Status) Earlier(r Revision) (Attempt, bool) {
	i := slices.IndexFunc(s.Past, func(a Attempt) bool { return a.Stage != Applying && a.Names(r) })
	if i < 0 {
		return Attempt{}, false
	}
	return s.Past[i], true
}

// IsAt reports whether the applier's present attempt is on r.
func (s *Status) IsAt(r Revision) bool { return s.Present.Names(r) }

// Knows reports whether the applier is at r, or has finished with it.
func (s *Status) Knows(r Revision) bool {
	_, finished := s.Earlier(r)
	return finished || s.IsAt(r)
}
