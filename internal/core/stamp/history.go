package stamp

import (
	"strconv"

	"genstamp.io/genstamp/internal/text/jsonscan"
	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	// MaxHistory is the most deploys that an object can list.
	MaxHistory = 20
	// maxUserLength holds any service account's name.
	maxUserLength = 350
)

// Deploy is one entry of HistoryKey. Its JSON is a stored format. It holds no time, so that
// every replica and every pass of one write give the same value.
type Deploy struct {
	ID         string `json:"id"`
	Generation int64  `json:"generation"`
	DeployedBy string `json:"deployedBy"`
}

// ParseHistory reads HistoryKey, newest first. Anyone may have edited it: an entry without a usable
// ID is left out, and a value that is no list of entries is an error.
func ParseHistory(value string) (history []Deploy, err error) {
	err = readHistory([]byte(value), func(id []byte, generation int64, user []byte) {
		history = append(history, Deploy{string(id), generation, string(user)})
	})
	if err != nil {
		return nil, err
	}
	return history, nil
}

// readHistory calls found with each entry that has a usable ID. It copies no text, as it runs in the write path.
func readHistory(value []byte, found func(id []byte, generation int64, user []byte)) error {
	if len(value) == 0 {
		return nil
	}
	r := jsonscan.NewReader(value)
	for range r.Elements() {
		var id, user []byte
		var generation int64
		for name := range r.Members() {
			switch string(name) {
			case "id":
				id = jsonscan.Unquote(r.Quoted())
			case "generation":
				generation = r.Int()
			case "deployedBy":
				user = jsonscan.Unquote(r.Quoted())
			}
		}
		if usableID(id) {
			found(id, generation, user)
		}
	}
	return r.Close()
}

// appendEntry writes a Deploy without reflection, which would add a tenth to the CPU time of a small review.
func appendEntry[T string | []byte](to []byte, id T, generation int64, user T) []byte {
	if len(user) > maxUserLength {
		user = T(safetext.Clip(string(user), maxUserLength))
	}
	to = appendQuoted(append(to, `{"id":`...), id)
	to = strconv.AppendInt(append(to, `,"generation":`...), generation, 10)
	return append(appendQuoted(append(to, `,"deployedBy":`...), user), '}')
}

// recordHistory puts the ID that has just been issued at the head of the stored history.
func (p *plan) recordHistory(generation int64) {
	if p.History == 0 {
		return
	}
	// Flux corrects drift by writing back what a dry run predicted. The webhook withdraws a predicted
	// ID, but could not tell a predicted history from one that somebody set.
	if p.DryRun {
		p.putBackHistory()
		return
	}
	history := appendEntry(append(make([]byte, 0, 128*p.History), '['), p.ID, generation, p.User)
	if p.Old != nil {
		stored, _ := p.Old.annotationBytes(HistoryKey)
		history = appendEarlier(history, stored, p.History-1)
	}
	p.set(HistoryKey, some(string(append(history, ']'))))
}

// appendEarlier adds the newest entries of a stored history. A damaged one adds none, and so starts again.
func appendEarlier(head, stored []byte, room int) []byte {
	history := head
	err := readHistory(stored, func(id []byte, generation int64, user []byte) {
		if room--; room >= 0 {
			history = appendEntry(append(history, ','), id, generation, user)
		}
	})
	if err != nil {
		return head
	}
	return history
}

func (p *plan) putBackHistory() {
	if p.History > 0 && p.Old != nil {
		p.set(HistoryKey, p.Old.annotation(HistoryKey))
	}
}
