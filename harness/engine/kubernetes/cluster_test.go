package kubernetes

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.yaml.in/yaml/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/harness/engine/docker/dockertest"
	"github.com/assay-kernel/assay/harness/engine/kubernetes/kubetest"
)

// patient never gives up within a test.
var patient = patience{api: time.Hour, pull: time.Hour, idle: time.Hour}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// setUp connects with the rights of rbac.yaml, and makes a job with an owner of its own.
func setUp(t *testing.T, kubeconfig string, wait patience, script string) (*cluster, engine.Job) {
	t.Helper()
	base, owner := dockertest.BaseImage(t), uuid.NewString()
	c := must(connect(t.Context(), kubeconfig, Options{Registry: kubetest.Registry(t)}, wait))
	t.Cleanup(func() {
		defer c.Close()
		if err := c.Sweep(t.Context(), owner); err != nil {
			t.Error(err)
		}
	})
	return c, engine.Job{
		Image: must(c.Prepare(t.Context(), engine.Image{Name: base})), Script: kubetest.Announce + script, Owner: owner,
		Limits: engine.Limits{Time: 5 * time.Minute, MemoryBytes: 64 << 20, CPUs: 0.1, LogBytes: 1 << 16},
	}
}

type outcome struct {
	engine.Result
	err error
}

func start(ctx context.Context, c *cluster, job engine.Job) <-chan outcome {
	ended := make(chan outcome, 1)
	go func() {
		result, err := c.Run(ctx, job)
		ended <- outcome{result, err}
	}()
	return ended
}

func wantLine(t *testing.T, err error, parts ...string) {
	t.Helper()
	t.Log(err)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, part)
		}
	}
}

func TestPodIsConfined(t *testing.T) {
	t.Parallel()
	c, job := setUp(t, kubetest.Kubeconfig(t), patient, "sleep 600")
	job.Limits.CPUs = 0
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := start(ctx, c, job)
	pod := kubetest.AwaitRunning(t, "owner", job.Owner)
	made := kubetest.List[batchv1.Job](t, kubetest.Jobs, "owner", job.Owner)[0]
	policy := kubetest.List[networkingv1.NetworkPolicy](t, kubetest.Policies, "owner", job.Owner)[0]
	cancel()
	<-ended

	task := pod.Spec.Containers[0]
	if len(pod.Spec.Volumes) > 0 || len(task.Env) > 0 || pod.Spec.DNSPolicy != corev1.DNSNone || *pod.Spec.EnableServiceLinks || *task.SecurityContext.AllowPrivilegeEscalation {
		t.Errorf("got %+v", pod.Spec)
	}
	asked, bounds := task.Resources.Requests, task.Resources.Limits
	if got := fmt.Sprint(asked.Cpu(), asked.Memory(), bounds.Cpu(), bounds.Memory()); got != "1 64Mi 0 64Mi" {
		t.Errorf("got requests and limits %s", got)
	}
	if got := fmt.Sprint(policy.Spec.PolicyTypes, policy.Spec.Ingress, policy.Spec.Egress); got != "[Ingress Egress] [] []" {
		t.Errorf("got policy %s", got)
	}
	job.Network = true
	selector := must(metav1.LabelSelectorAsSelector(&policy.Spec.PodSelector))
	if !selector.Matches(labels.Set(pod.Labels)) || selector.Matches(labels.Set(newJob("online", job).Spec.Template.Labels)) {
		t.Errorf("the policy selects %v", selector)
	}
	// One etcd numbers all changes in order.
	if a, b := policy.ResourceVersion, made.ResourceVersion; policy.CreationTimestamp.After(made.CreationTimestamp.Time) || len(a) == len(b) && a > b {
		t.Errorf("the policy came after the Job")
	}
	if made.Spec.TTLSecondsAfterFinished == nil || made.Spec.ActiveDeadlineSeconds == nil {
		t.Errorf("the Job could stay for ever: %+v", made.Spec)
	}
}

func TestManifestGrantsWhatIsNeededAndNoMore(t *testing.T) {
	var granted, needed []string
	for document := range strings.SplitSeq(string(must(os.ReadFile("rbac.yaml"))), "---") {
		var role struct{ Rules []map[string][]string }
		if err := yaml.Unmarshal([]byte(document), &role); err != nil {
			t.Fatal(err)
		}
		for _, rule := range role.Rules {
			for _, resource := range rule["resources"] {
				for _, verb := range rule["verbs"] {
					granted = append(granted, fmt.Sprint(rule["apiGroups"], verb, " ", resource))
				}
			}
		}
	}
	for _, need := range needs {
		needed = append(needed, fmt.Sprint([]string{need.Group}, need.Verb, " ", strings.TrimSuffix(need.Resource+"/"+need.Subresource, "/")))
	}
	slices.Sort(granted)
	slices.Sort(needed)
	if !slices.Equal(granted, needed) {
		t.Errorf("granted %q, needed %q", granted, needed)
	}
}

func TestMistakesInConnecting(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	t.Setenv("KUBECONFIG", file)
	// Inside a pod, client-go would fall back on that pod's cluster.
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	failure := func(content string, options Options) error {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Connect(t.Context(), options)
		return err
	}
	down := newProxy(t, "")
	down.cut()
	config := `{"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a"}}], "clusters": [{"name": "a", "cluster": {"server": "http://` + down.address + `"}}]}`
	wantLine(t, failure("", Options{}), "no Kubernetes cluster is configured")
	wantLine(t, failure("clusters: [", Options{}), file, "check KUBECONFIG")
	wantLine(t, failure(config, Options{}), "cannot use Kubernetes at http://"+down.address)
	wantLine(t, failure(config, Options{Context: "b"}), `"b"`, "KubeContext")
	wantLine(t, failure(config, Options{Namespace: "My Team"}), `"My Team" cannot be a namespace`)
	for _, registry := range []string{"assay", "team/assay", "registry.invalid", "registry.invalid/assay:latest", "https://registry.invalid/assay"} {
		wantLine(t, failure(config, Options{Registry: registry}), "option Registry")
	}
}

func TestMissingRightsAreNamed(t *testing.T) {
	_, err := connect(t.Context(), kubetest.Kubeconfig(t), Options{Namespace: "default"}, patient)
	wantLine(t, err, "no permission in namespace default to create jobs")
}

func podsOf(t *testing.T, job engine.Job) []corev1.Pod {
	t.Helper()
	return kubetest.List[corev1.Pod](t, kubetest.Pods, "owner", job.Owner)
}
