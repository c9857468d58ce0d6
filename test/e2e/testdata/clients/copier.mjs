// Keeps the contract copies on the official JavaScript client. With the argument "wrong" it also changes the source.
import { CoreV1Api, KubeConfig, makeInformer } from "@kubernetes/client-node";

const config = new KubeConfig();
config.loadFromDefault();
const api = config.makeApiClient(CoreV1Api);
const informer = makeInformer(config, "/api/v1/configmaps", () => api.listConfigMapForAllNamespaces());
informer.on("add", async ({ metadata: { name, namespace }, data }) => {
  if (!data?.text) return;
  if (process.argv.includes("wrong")) {
    await api.patchNamespacedConfigMap({ name, namespace, body: [{ op: "add", path: "/data/seen", value: "true" }] });
  }
  await api.createNamespacedSecret({ namespace, body: { metadata: { name, annotations: { text: data.text } } } });
});
informer.on("error", (error) => {
  throw error;
});
await informer.start();
