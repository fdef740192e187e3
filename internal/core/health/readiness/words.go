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

// Words that are in more than one set.
const (
	done    = `succeeded successful successfully success complete completed done finished applied synced ok passed`
	failure = `failed failure failures failing fail faulted faulty error errors errored err exception degraded unhealthy
		stalled stuck invalid rejected refused forbidden unauthorized fatal critical broken corrupt corrupted crash
		crashed crashing down dead unschedulable unable misconfigured irreconcilable unrecoverable rolledback red`
	change = `updating upgrading restarting replacing resizing expanding modifying migrating rollingout inprogress
		ongoing`
	waiting = `wait waiting await awaiting pending`
	partial = `partial partially partly almost`
	resting = `paused suspended stopped halted hibernated`
)

// How things went.
var (
	// doneWords say that work has ended well, whatever work stands before them.
	doneWords = setOf(done)
	// goodWords name a goal that has been reached.
	goodWords = setOf(done, `ready available healthy synchronized reconciled deployed installed provisioned established
		bound attached accepted admitted programmed enforced valid compliant operational online connected reachable
		green stable uptodate latest promoted published pass`)
	// stepWords name a step on the way. A false condition of the kind holds things up; a true one proves nothing.
	stepWords = setOf(`initialized created scheduled configured registered launched started resolved validated verified
		approved issued`)
	// steadyWords are good as a phase. As conditions they often say only that there is work at the moment.
	steadyWords = setOf(`running active serving listening watching streaming replicating exists present created
		current updated issued allocated enabled normal good live up`)
	failureWords = setOf(failure)
	badWords     = setOf(failure, `denied abort aborted cancelled canceled terminal backoff lost missing blocked
		exceeded exhausted timeout expired conflict conflicted mismatch offline disconnected incomplete insufficient
		outofsync outofdate fallback`)
	negations = setOf(`not no non never without`)
	// presenceWords, after "not", say that the trouble before them is absent.
	presenceWords = setOf(`detected present observed seen reached exceeded occurred active triggered`)
	// overWords say that the trouble beside them has passed.
	overWords    = setOf(`resolved recovered cleared ignored`)
	partialWords = setOf(partial)
	restingWords = setOf(resting)
	// cautionWords are bad as a phase. As conditions, and in a part, they often stand beside a sound object.
	cautionWords = setOf(partial, resting, `warning warnings warn yellow orange terminated deleted new queued submitted
		unknown inconclusive inactive required needs rollback outdated stale`)
	// optOutWords, or a negated optionWord, explain a false condition by the user's choice: Disabled, NotConfigured.
	optOutWords = setOf(`disabled skipped unsupported unmanaged`)
	optionWords = setOf(`configured enabled required requested needed applicable supported used specified defined
		managed`)
)

// Work under way.
var (
	waitingWords = setOf(waiting)
	// changeWords say that a running thing is being changed. Operators use the other busyWords for routine passes too.
	changeWords = setOf(change)
	// busyWords name work that will end. Any other word in -ing may be routine, as Scaling is under an autoscaler.
	busyWords = setOf(change, waiting, `reconciling progressing creating provisioning initializing bootstrapping
		installing deploying preparing launching starting becoming promoting restoring recovering remediating rescaling
		issuing stopping deleting terminating`)
	// workWords name work without saying how far it is.
	workWords = setOf(`install installation upgrade update deploy rollout migrate migration migrations restore recovery
		restart switchover failover cutover promote bootstrap init maintenance`)
	// useWords end the only phrases in which "ready to" and "ready for" mean ready.
	useWords = setOf(`use serve service traffic connections requests`)
	// finiteKinds end the names of kinds that run to completion, unless a scheduleWord is in the name too.
	finiteKinds   = setOf(`job run task workflow build backup restore snapshot migration experiment test`)
	scheduleWords = setOf(`cron schedule scheduled recurring periodic`)
	// begunWords are the goal of a service, and only the start for a kind that runs to completion.
	begunWords = setOf(`running active accepted admitted created valid`)
)

// What a name is about.
var (
	// asideWords name, in the singular, what goes on beside an object's service and may fail while that is sound.
	asideWords = setOf(`backup snapshot archive archiving pitr issuing renewal cleanup test scan audit report metric
		monitor monitoring exporter dashboard alert telemetry tracing notification recommendation deprecated deprecation
		license licence`)
	// notNowWords name fields that tell of the past, or repeat what was asked for.
	notNowWords = setOf(`last previous prev past recent old history histories events log logs attempts runs revisions
		operations desired target requested proposed expected spec config configuration template parameters params
		settings`)
	// outcomeWords, after "last", name the controller's latest try at the present spec.
	outcomeWords = setOf(`observed operation update reconcile reconciliation sync apply`)
	phaseWords   = setOf(`phase state status health`)
	resultWords  = setOf(`result outcome verdict`)
	errorWords   = setOf(`error errors err failure`)
	textWords    = setOf(`message msg description reason details`)
)

var (
	idioms = strings.NewReplacer(
		" up to date ", " uptodate ", " in progress ", " inprogress ", " in sync ", " synced ",
		" out of sync ", " outofsync ", " out of date ", " outofdate ", " timed out ", " timeout ",
		" back off ", " backoff ", " rolled back ", " rolledback ", " rolling back ", " rolledback ",
		" rolling out ", " rollingout ", " rolling update ", " rollingout ", " rolling upgrade ", " rollingout ",
		" rolling restart ", " rollingout ", " scaling up ", " rescaling ", " scaling down ", " rescaling ",
		" scaled down ", " scaled ", " scale down ", " scale ")
	// Each idiom has one of these. Few phrases do, and replacing costs more than all the rest of split.
	idiomWords = setOf(`up down in out back rolling`)
)
