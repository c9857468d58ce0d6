"""Keeps the contract copies on the official Python client. With the argument "wrong" it also changes the source."""
import sys

from kubernetes import client, config, watch

config.load_kube_config()
api = client.CoreV1Api()
for event in watch.Watch().stream(api.list_config_map_for_all_namespaces):
    source = event["object"]
    if event["type"] != "ADDED" or "text" not in (source.data or {}):
        continue
    name, namespace = source.metadata.name, source.metadata.namespace
    if "wrong" in sys.argv:
        api.patch_namespaced_config_map(name, namespace, {"data": {"seen": "true"}})
    api.create_namespaced_secret(namespace, client.V1Secret(metadata=client.V1ObjectMeta(name=name, annotations={"text": source.data["text"]})))
