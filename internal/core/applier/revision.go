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

func (a Attempt) isOn(other Attempt) bool { return slices.Equal(a.Revisions, other.Revisions) }
