package ship

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

func TestAFirstInstallAndAnUnchangedRelease(t *testing.T) {
	withEachHelm(t, func(t *testing.T, u user) {
		u.expect(ship+"--id=r1 -- helm install shop ./chart --set-string migrate=true", 0,
			"r1 passed in ", ": 2 done, 2 with nothing to wait for\n")
		u.prints(liveID, "r1")
		pods := u.Must(webPods)

		result := u.expect(ship+"--rollback"+upgrade+"--set-string migrate=true "+
			"--set hookDeletePolicy='before-hook-creation\\,hook-succeeded'", 0)
		id := u.Must(liveID)
		bed.Expect(t, result, 0, id+" passed in ")
		bed.Must(t, bed.Unless(strings.HasPrefix(id, "ship-"), "the ID is "+id))
		u.prints(webPods, pods)
		u.hasRevisions("superseded deployed")
	})
}

func TestACrashIsRolledBackPastARevisionThatFailed(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, u user) {
		u.expect(ship+"--id=r1"+upgrade, 0)
		u.expect("helm upgrade shop ./chart --set-string migrate=false --set run='exec sleep 200000'", 1)

		result := u.expect("genstamp ship --rollback --fail-fast --timeout=3m"+upgrade+crash+"--history-max=20", 1,
			"container web", "exited with code 3", "rolled back to revision 1, which is ready\n")
		bed.Must(u.t, bed.Unless(!strings.Contains(result.Stderr, "passed"), "a release that failed says passed"))
		u.hasRevisions("superseded failed superseded deployed")
		u.prints(liveID, "r1")
		u.prints(liveScript, "exec sleep 100000")
	})
}

func TestAHookThatFails(t *testing.T) {
	withEachHelm(t, func(t *testing.T, u user) {
		u.expect("helm install shop ./chart", 0)
		// Helm deletes this one before it ends, with its pod and its log.
		const hook = `--set-literal migrate='echo column exists; sleep 8; exit 7' --set hookDeletePolicy=hook-failed`
		result := u.expect(ship+"--rollback --logs -o json"+upgrade+hook, 1,
			"helm failed (exit status 1):\n  job.batch/migrate", "container migrate exited with code 7", "| column exists",
			"a rollback does not stop the hook migrate, or undo its work\n",
			"rolled back to revision 1, which is ready\n")
		var report struct{ Cause string }
		bed.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
		bed.Must(t, bed.Unless(strings.Contains(report.Cause, "code 7"), "the cause is "+report.Cause))
	})
}

func TestAHookThatHangsIsShownWhileHelmWaitsAndCtrlCRollsNothingBack(t *testing.T) {
	withEachHelm(t, func(t *testing.T, u user) {
		u.expect("helm install shop ./chart", 0)
		running := u.start(ship + "--rollback" + upgrade + "--set migrate='exec sleep 100000'")
		running.Says("waiting for job.batch/migrate")
		running.Says("container migrate has not finished, and has been running for")
		u.hasRevisions("deployed pending-upgrade")
		u.prints(`find "$TMPDIR" -maxdepth 1 -mindepth 1 -printf %m; grep -r hunter2 "$TMPDIR"; true`, "700")

		bed.Must(t, running.Signal(os.Interrupt))
		bed.Expect(t, running.Result(), 2, "has been cancelled", "genstamp: interrupted")
		u.hasRevisions("deployed failed")
	})
}

func TestCtrlCDuringTheGateRollsNothingBack(t *testing.T) {
	withEachHelm(t, func(t *testing.T, u user) {
		u.expect("helm install shop ./chart", 0)
		running := u.start("genstamp ship --rollback --min-uptime=1h" + upgrade)
		running.Says("no pod has run for")
		bed.Must(t, running.Signal(os.Interrupt))
		bed.Expect(t, running.Result(), 2, "genstamp: interrupted")
		u.hasRevisions("superseded deployed")
	})
}

func TestAFailedFirstInstallIsLeftAsItIs(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, u user) {
		u.expect(ship+"--rollback -o github"+upgrade+"--set image=NOT-AN-IMAGE", 1, "InvalidImageName",
			"::error title=genstamp::deployment.apps/web", "::warning title=genstamp::", "this was the first install\n")
		u.hasRevisions("deployed")
	})
}

func TestAnotherUpgradeThatArrivesMeanwhileIsNotRolledBack(t *testing.T) {
	withEachHelm(t, func(t *testing.T, u user) {
		u.expect("helm install shop ./chart", 0)
		running := u.start("genstamp ship --id=mine --rollback --min-uptime=1h" + upgrade)
		running.Says("no pod has run for")
		u.expect(ship+"--id=theirs"+upgrade, 0)
		bed.Expect(t, running.Result(), 1, "mine was replaced", "this run made revision 2, and revision 3 has followed it\n")
		u.hasRevisions("superseded superseded deployed")
		u.prints(liveID, "theirs")
	})
}

func TestTheCauseOutlivesHelmsOwnRollback(t *testing.T) {
	withEachHelm(t, func(_ *testing.T, u user) {
		u.expect(ship+upgrade+"--wait", 0)
		atomic := map[bool]string{true: "--atomic", false: "--rollback-on-failure"}[u.isHelm3]
		u.expect(ship+upgrade+"--set image=NOT-AN-IMAGE --timeout=45s "+atomic, 1,
			"waiting for deployment.apps/web", "helm failed (exit status 1):\n  deployment.apps/web", "InvalidImageName",
			"note: revision 2 has already been rolled back, which made revision 3\n")
		u.hasRevisions("superseded failed deployed")
	})
}
