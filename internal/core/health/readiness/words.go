package readiness

import "strings"

type wordSet map[string]bool

func setOf(words ...string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(strings.Join(words, " ")) {
		set[word] = true
	}
	return set
}

const (
	done    = `succeeded successful successfully success complete completed done finished applied synced ok passed`
	change  = `updating upgrading restarting replacing resizing migrating rollingout inprogress ongoing`
	waiting = `wait waiting await awaiting pending`
)

// How things went.
var (
	// doneWords say that work has ended well, whatever work stands before them.
	doneWords = setOf(done)
	// goodWords name a goal that has been reached.
	goodWords = setOf(done, `ready available healthy synchronized reconciled deployed installed provisioned established bound
		accepted admitted programmed valid compliant operational online connected reachable green stable uptodate promoted pass`)
	// stepWords name a step on the way. A false condition of the kind holds things up; a true one proves nothing.
	stepWords = setOf(`initialized created scheduled configured registered launched started resolved validated verified approved issued`)
	// steadyWords are good as a phase. As conditions they often say only that there is work at the moment.
	steadyWords = setOf(`running active serving listening watching streaming replicating exists created current up`)
	badWords    = setOf(`failed failure failures failing fail faulted faulty error errors errored err exception degraded stalled stuck
		invalid rejected denied forbidden unauthorized refused abort aborted terminal fatal critical broken corrupt corrupted crash
		crashed crashing backoff lost missing blocked exceeded exhausted timeout expired conflict conflicted mismatch offline down dead
		disconnected unschedulable unable misconfigured incomplete insufficient outofsync outofdate rolledback fallback red`)
	negations = setOf(`not no non never without`)
	// presenceWords, after "not", say that the trouble before them is absent.
	presenceWords = setOf(`detected present observed seen reached exceeded occurred active triggered`)
	// overWords say that the trouble beside them has passed.
	overWords = setOf(`resolved recovered cleared ignored`)
	// cautionWords are bad as a phase. As conditions, and in a part, they often stand beside a sound object.
	cautionWords = setOf(`warning warnings warn yellow orange partial partially partly almost cancelled canceled terminated new queued
		submitted unknown inconclusive inactive required needs rollback outdated stale`)
	// optOutWords, or a negated optionWord, explain a false condition by the user's own choice: Disabled, NotConfigured.
	optOutWords = setOf(`disabled skipped unsupported unmanaged`)
	optionWords = setOf(`configured enabled required requested needed applicable supported used specified defined managed`)
)

// Work under way.
var (
	waitingWords = setOf(waiting)
	// changeWords say that a running thing is being changed. Operators also use the other busyWords for routine passes.
	changeWords = setOf(change)
	// busyWords name work that will end. Any other word in -ing may be routine, as Scaling is under an autoscaler.
	busyWords = setOf(change, waiting, `reconciling creating provisioning initializing bootstrapping installing deploying starting
		becoming restoring recovering remediating rescaling issuing deleting terminating`)
	// workWords name work without saying how far it is.
	workWords = setOf(`install installation upgrade update deploy rollout migrate migration migrations restore recovery restart
		switchover failover cutover promote bootstrap init maintenance`)
	// useWords end the only phrases in which "ready to" and "ready for" mean ready.
	useWords = setOf(`use serve service traffic connections requests`)
	// finiteKinds end the names of kinds that run to completion, for which Running is not the goal.
	finiteKinds = setOf(`job run task workflow build backup restore snapshot migration experiment test`)
)

// What a name is about.
var (
	// asideWords name what goes on beside an object's service, and may fail while the service is sound.
	asideWords = setOf(`backup backups snapshot snapshots archive archiving pitr issuing renewal cleanup test tests scan
		metrics monitoring telemetry notification notifications license licence`)
	// notNowWords name fields that tell of the past, or repeat what was asked for.
	notNowWords = setOf(`last previous prev past recent old history histories events log logs attempts runs revisions operations
		desired target requested expected spec config configuration template parameters params settings`)
	// outcomeWords, after "last", name the controller's latest try at the present spec.
	outcomeWords = setOf(`observed operation update reconcile reconciliation sync apply`)
	phaseWords   = setOf(`phase state status health`)
	errorWords   = setOf(`error errors err failure`)
	textWords    = setOf(`message msg description reason details`)
)

var (
	idioms = strings.NewReplacer(" up to date ", " uptodate ", " in progress ", " inprogress ", " in sync ", " synced ",
		" out of sync ", " outofsync ", " out of date ", " outofdate ", " timed out ", " timeout ",
		" back off ", " backoff ", " rolled back ", " rolledback ", " rolling back ", " rolledback ",
		" rolling out ", " rollingout ", " rolling update ", " rollingout ", " rolling upgrade ", " rollingout ", " rolling restart ", " rollingout ",
		" scaling up ", " rescaling ", " scaling down ", " rescaling ", " scaled down ", " scaled ", " scale down ", " scale ")
	// Each idiom has one of these. Few phrases do, and replacing costs more than all the rest of split.
	idiomWords = setOf(`up down in out back rolling`)
)
