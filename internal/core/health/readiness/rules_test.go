package readiness

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// Each test holds one general rule: the broken objects that it must hold up, and the sound ones that it must not.

func beside(summary string) func(string) string {
	return func(fields string) string { return summary + ", " + fields }
}

func TestAReasonOutweighsTheEndingOfItsType(t *testing.T) {
	verdicts{
		NotReady: {
			"Irreconcilable=True=ReconcileError", "Irreconcilable=True", "Retryable=True=InstallFailed",
			"Active=True=SyncError", "Warning=True=RenderFailed", "Available=True=PartiallyAvailable",
			"Upgrading=True=BackupCompleted", "Failed=True=Done",
		},
		Ready: {
			"Irreconcilable=False", "Upgradeable=True=AsExpected", "Upgradeable=False=CheckFailed",
			"Reconciling=True=ReconcileSucceeded", "Upgrading=True=UpgradeCompleted", "Provisioning=True=Done",
		},
	}.check(t, func(others string) string { return conditions("Deployed=True " + others) })
	verdicts{
		Ready: {
			"Reconciling=False=Succeeded", "ReconcileError=False=ReconcileSucceeded", "Running=True=ClusterRunning",
		},
		Unknown: {"ReconcileError=False", "Initializing=False=Done", "ProxyError=False=LookupSucceeded"},
	}.check(t, conditions)
}

func TestATypeIsAPhrase(t *testing.T) {
	verdicts{
		NotReady: {
			"PartiallyReady=True", "Available=True PartlyDeployed=True", "Ready=True AlmostComplete=True",
			"ReadyToInstall=True", "ReadyForApproval=True", "InstallReady=True", "RestartRequired=True",
			"Cancelled=True Accepted=True", "Available=True Paused=True",
		},
		Ready: {
			"Available=True PartiallyReady=False", "ReadyToUse=True", "BootstrapReady=True MachinesReady=True",
			"Deployed=True ReadyForUpgrade=False", "Deployed=True ReadyForUpgrade=True", "Deployed=True Outdated=True",
			"Available=True FailureDomainsReady=True", "Available=True TimeoutConfigured=True",
			"Available=True Paused=False",
		},
	}.check(t, conditions)
}

func TestNoConditionsAreNothingYet(t *testing.T) {
	verdicts{
		NotReady: {"conditions: []", "observedGeneration: 1, conditions: []", "parents: [{name: a, conditions: []}]"},
		Ready:    {"phase: Running, conditions: []", "replicas: 1, readyReplicas: 1, conditions: []"},
		Unknown:  {"phase: Blue, conditions: []", "history: [{conditions: []}]"},
	}.check(t, func(status string) string { return status })
}

func TestASideConditionNeedsAnOutrightFailureToOutweighReady(t *testing.T) {
	setbacks := []string{"PeerFound=False=Missing", "TokenValid=False=Expired", "Lease=False=Timeout"}
	verdicts{
		Ready:    append([]string{"DashboardsSynced=False=GrafanaError", "AlertRulesFailed=True"}, setbacks...),
		NotReady: {"PeerFound=False=LookupFailed", "TokenValid=False=Forbidden", "QuotaExceeded=True"},
	}.check(t, func(others string) string { return conditions("Ready=True " + others) })
	verdicts{
		Ready: {"IngressCreated=False", "TLSConfigured=False=NoIssuerGiven", "MetricsReady=False=PortConflict"},
		NotReady: append([]string{
			"IngressCreated=False=Pending", "StoreReady=False", "Scaled=False=WaitingForPods",
		}, setbacks...),
	}.check(t, func(others string) string { return "phase: Running, " + conditions(others) })
	verdicts{
		Unknown:  {"BackupSucceeded=True", "MetricsReady=True"},
		NotReady: {"Deployed=True IngressCreated=False"},
	}.check(t, conditions)
}

func TestALaterSuccessAnswersAComplaint(t *testing.T) {
	// Each is Type=Status=second, or Type=Status=second=generation, on an object at generation 2.
	for want, cases := range (verdicts{
		Ready: {
			"InstallFailed=True=0 Ready=True=60", "Creating=True=0 Ready=True=60",
			"PendingApproval=True=0 Ready=True=9=2",
			"ReconcileError=True=0=2 ReconcileSuccess=True=60=2", "Failed=True=0 Succeeded=True=60",
		},
		NotReady: {
			"Ready=True=0 InstallFailed=True=60", "InstallFailed=True=0 Ready=True=1",
			"InstallFailed=True=0=2 Ready=True=60=2",
			"Degraded=True=0 Ready=True=60", "Synced=False=0 Ready=True=60", "RollingOut=True=0 Ready=True=60",
			"ReconcileError=True=0=2 ReconcileSuccess=True=60=1", "ReconcileSuccess=True=0 ReconcileError=True=60",
			"ReconcileError=True=0 InstallSuccess=True=60", "InstallFailed=True=0 Available=True=60",
		},
	}) {
		for _, c := range cases {
			var list []string
			for one := range strings.FieldsSeq(c) {
				parts := append(strings.Split(one, "="), "0")
				after, _ := time.ParseDuration(parts[2] + "s")
				const form = "{type: %s, status: %q, lastTransitionTime: %q, observedGeneration: %s}"
				at := time.Unix(1e9, 0).Add(after).Format(time.RFC3339)
				list = append(list, fmt.Sprintf(form, parts[0], parts[1], at, parts[3]))
			}
			o := object(t, "example.com/v1", "Widget", "", "conditions: ["+strings.Join(list, ", ")+"]")
			o.Generation = 2
			if got := Custom(o); got.Readiness != want {
				t.Errorf("%s\nis %s (%s), want %s", c, got.Readiness, got.Message, want)
			}
		}
	}
	verdicts{NotReady: {
		``, `lastTransitionTime: yesterday`,
		`lastTransitionTime: "2020-01-01T00:00:00Z", lastUpdateTime: "2020-01-03T00:00:00Z"`,
	}}.check(t, func(times string) string {
		return `conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-02T00:00:00Z"},
			{type: InstallFailed, status: "True", ` + times + `}]`
	})
}

func TestAWordCountsForLessDeepInAPart(t *testing.T) {
	deep := []string{
		"topics: [{state: Pending}]", "peers: {east: {state: Offline}}", "certs: [{status: Expired}]",
		"a: {b: {c: {state: Failed}}}", "hooks: [{" + conditions("Invoked=False=Timeout") + "}]",
		"errors: [it was slow]",
	}
	verdicts{
		Ready: append([]string{
			"shards: [{error: it was slow}]", "store: {errors: [it was slow]}", "licenseState: Expired",
			"gcState: Sweeping",
			"steps: [{state: Failed, finishedAt: noon}]", "proxy: {state: Failed, enabled: false}",
			"history: [{" + conditions("Ready=False=InstallFailed") + "}]",
			"backups: [{" + conditions("Failed=True") + "}]",
		}, deep...),
		NotReady: {
			"store: {state: Pending}", "store: {state: Offline}", "store: {error: no disk}",
			"peers: {east: {state: Failed}}",
			"steps: [{state: Failed}]", "operation: {state: Failed, finishedAt: noon}",
			"proxy: {state: Failed, enabled: true}",
			"components: {api: {" + conditions("Available=False=CrashLoop") + "}}",
			"listeners: [{" + conditions("Conflicted=True=HostnameConflict") + "}]",
		},
	}.check(t, beside("phase: Running"))
	// A lesser goal does not sum up the parts.
	verdicts{NotReady: deep}.check(t, beside(conditions("Synced=True")))
	verdicts{
		Ready:    {"store: {state: Offline}", "volumeStatus: Missing"},
		NotReady: {"store: {state: Crashed}", "volumeStatus: Corrupt"},
	}.check(t, beside(conditions("Ready=True")))
}

func TestCountsUnderOtherNames(t *testing.T) {
	verdicts{
		NotReady: {
			"replicas: 2, updatedReplicas: 2", "readyReplicas: 1/2", "scale: {statusReplicas: 0/1}",
			"agent: {desired: 3, ready: 2}", "replicas: 2, updatedReadyReplicas: 1",
		},
		Ready: {
			"readyReplicas: 2/2, proxyReady: 1/1", "scale: {statusReplicas: 1/1}", "agent: {desired: 0, ready: 0}",
			"pool: {size: 256, available: 12}", "replicas: 0, updatedReplicas: 0", "backupsReady: 1/7",
		},
	}.check(t, beside("phase: Running"))
}

func TestAVerdictInAFieldOfAnotherName(t *testing.T) {
	verdicts{
		Ready: {
			"compliant: Compliant", "synced: true", `valid: "True"`, "result: Passed", "agent: {desired: 2, ready: 2}",
		},
		NotReady: {"compliant: NonCompliant", "synced: false", "phase: Completed, outcome: Failure"},
		Unknown:  {"installed: v1.2", "initialized: true", "lastResult: Passed"},
	}.check(t, func(status string) string { return status })
}

func TestRestIsReadyOnlyIfTheSpecAsksForIt(t *testing.T) {
	for _, c := range []struct{ kind, spec, status, want string }{
		{"Machine", "powerState: Stopped", "phase: Stopped", "ready"},
		{"Machine", "hibernation: {hibernate: true}", "phase: Hibernated", "ready"},
		{"Machine", "suspend: true", conditions("Suspended=True"), "ready"},
		{"Machine", "powerState: Running", "phase: Stopped", "not-ready"},
		{"Machine", "paused: false", "phase: Paused", "not-ready"},
		{"Machine", "paused: true", "phase: Stopping", "not-ready"},
		{"TrainingJob", "suspend: true", "phase: Suspended", "unknown"},
	} {
		expect(t, Custom(object(t, "example.com/v1", c.kind, c.spec, c.status)), c.want)
	}
}

func TestWorkThatHasOnlyBegunIsNotReady(t *testing.T) {
	for _, c := range []struct{ kind, status, want string }{
		{"Restore", "phase: Accepted", "not-ready"},
		{"Restore", "progress: {state: Running}", "not-ready"},
		{"Restore", conditions("Accepted=True Running=True"), "not-ready"},
		{"Restore", conditions("Accepted=True Complete=True"), "ready"},
		{"ScheduledBackup", "phase: Active", "ready"},
	} {
		expect(t, Custom(object(t, "example.com/v1", c.kind, "", c.status)), c.want)
	}
}
