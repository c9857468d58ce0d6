package e2e_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/fleetproof/fleetproof/clusters"
	"github.com/fleetproof/fleetproof/internal/process"
	"github.com/fleetproof/fleetproof/reports"
)

var (
	wholeOut    = flag.String("whole-out", "", "run hardened on three whole clusters, and keep the report in this folder")
	wholeLabels = flag.String("whole-labels", "", "the label filter of that run")
)

// startWhole starts what is nearest to kind without a node. Unlike envtest's, its API server has the
// watch cache, priority and fairness, and every default admission plugin, and all default controllers run.
func (u user) startWhole() *rest.Config {
	find := func(program string) string {
		path, err := clusters.Envtest{Progress: os.Stderr}.Find(u.t.Context(), program)
		u.Expect(err).NotTo(HaveOccurred())
		return path
	}
	leash := func(program, help string) *process.Leash {
		leash, err := process.NewLeash(find(program), help)
		u.Expect(err).NotTo(HaveOccurred())
		u.t.Cleanup(leash.Cut)
		return leash
	}
	log, store, api := &process.Log{}, leash("etcd", "  --unsafe-no-fsync"), leash("kube-apiserver", "none")
	etcd := &envtest.Etcd{Path: store.Path(), DataDir: filepath.Join(store.Dir, "data"), StartTimeout: 2 * time.Minute, Out: log, Err: log}
	u.Expect(etcd.Start()).To(Succeed(), log.Tail)

	token, tokens := rand.Text(), filepath.Join(api.Dir, "tokens.csv")
	server := &envtest.APIServer{Path: api.Path(), CertDir: filepath.Join(api.Dir, "certs"), EtcdURL: etcd.URL, StartTimeout: 2 * time.Minute, Out: log, Err: log}
	u.Expect(os.Mkdir(server.CertDir, 0o700)).To(Succeed())
	u.Expect(os.WriteFile(tokens, []byte(token+",admin,admin,system:masters\n"), 0o600)).To(Succeed())
	server.Configure().Disable("disable-admission-plugins").Set("token-auth-file", tokens).
		// It has to stay on loopback, which Endpoints cannot name.
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	u.Expect(server.Start()).To(Succeed(), log.Tail)
	config := &rest.Config{Host: "https://" + server.HostPort(), BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: server.CA}, QPS: -1}

	manager, err := process.Start(log, func(scratch string) (process.Command, error) {
		kubeconfig := filepath.Join(scratch, "kubeconfig")
		return process.Command{Dir: scratch, Arguments: []string{
			find("kube-controller-manager"), "--kubeconfig=" + kubeconfig, "--controllers=*", "--leader-elect=false", "--secure-port=0",
			"--service-account-private-key-file=" + filepath.Join(server.CertDir, "sa-signer.key"),
		}}, clusters.WriteKubeconfig(kubeconfig, "whole", config)
	})
	u.Expect(err).NotTo(HaveOccurred())
	u.t.Cleanup(func() { manager.Stop(0) })
	return config
}

// lendWhole starts whole clusters, and returns the first one's owner and a topology that has them all.
func (u user) lendWhole(names ...string) (hub owner, topology string) {
	kubeconfig, configs := clientcmdapi.NewConfig(), make([]*rest.Config, len(names))
	var members []string
	for i, name := range names {
		configs[i] = u.startWhole()
		kubeconfig.Clusters[name] = &clientcmdapi.Cluster{Server: configs[i].Host, CertificateAuthorityData: configs[i].CAData}
		kubeconfig.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: configs[i].BearerToken}
		kubeconfig.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
		members = append(members, fmt.Sprintf("{name: %s, context: %[1]s}", name))
	}
	for i := len(configs) - 1; i >= 0; i-- {
		c, err := client.NewWithWatch(configs[i], client.Options{})
		u.Expect(err).NotTo(HaveOccurred())
		hub = owner{user: u, cluster: &clusters.Cluster{Name: names[i], Config: configs[i]}, client: c}
		// It is the garbage collector that a run looks for, and that starts last.
		orphan := &corev1.ConfigMap{}
		orphan.Namespace, orphan.Name = "default", "orphan"
		orphan.OwnerReferences = append(orphan.OwnerReferences, absentOwner)
		u.Eventually(func() error { return c.Create(u.t.Context(), orphan) }, "1m").Should(Succeed())
		u.Eventually(func() error { return c.Get(u.t.Context(), client.ObjectKeyFromObject(orphan), orphan) }, "2m", "100ms").Should(MatchError(ContainSubstring("not found")))
	}
	u.Expect(clientcmd.WriteToFile(*kubeconfig, u.dir+"/kubeconfig")).To(Succeed())
	return hub, fmt.Sprintf("hub: %s\nmembers: [%s]\n", members[0], strings.Join(members[1:], ", "))
}

var absentOwner = metav1.OwnerReference{APIVersion: "v1", Kind: "ConfigMap", Name: "absent", UID: "absent"}

func TestHardenedOnWholeClusters(t *testing.T) {
	if *wholeOut == "" {
		t.Skip("make test-whole-cluster runs this")
	}
	u := newUser(t)
	if u.out = *wholeOut; !filepath.IsAbs(u.out) {
		u.out, _ = filepath.Abs(filepath.Join(root, u.out))
	}
	_, topology := u.lendWhole("hub", "east", "west")
	verify := u.command(binary, append([]string{"verify", "--out", u.out}, u.on(topology, "--subject", "hardened", "--label-filter", *wholeLabels)...)...)
	verify.Stdout, verify.Stderr = os.Stdout, os.Stderr
	if err := verify.Run(); err != nil {
		t.Fatal(err)
	}
	passed := map[string]bool{}
	for _, result := range u.report().Results {
		passed[result.Contract] = passed[result.Contract] || result.Outcome == reports.Passed
		if result.Outcome != reports.Passed {
			u.Expect(result.Message).To(MatchRegexp("brings up new clusters|serves webhooks on loopback|needs the tap"), result.ID)
		}
	}
	u.Expect(passed).To(HaveEach(true))
	// The Makefile's own labels reach every contract but placement and rollout.
	if os.Getenv("FLEETPROOF_LABEL") == "" {
		u.Expect(passed).To(HaveLen(5))
	}
}
