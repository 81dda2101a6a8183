# Every released command, and the flags that it takes, hidden ones too. Only ever add to this file.
# alone: the flag needs no value. values: each of them is taken; a flag with none is a switch.
- commands: [diff2, diff2 batch, diff2 drift, diff2 local, diff2 release, diff2 revision, diff2 rollback, diff2 show, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: color, alone: true, values: [always, auto, "false", never, "true"]}
    - {name: colour, alone: true, values: [always, auto, "false", never, "true"]}
    - {name: context, short: C, values: ["1"]}
    - {name: detailed-exitcode, alone: true}
    - {name: expand-embedded, alone: true}
    - {name: fail-on, values: [blocker, warning]}
    - {name: marker, values: [a]}
    - {name: max-size, values: ["1"]}
    - {name: no-color, alone: true}
    - {name: output, short: o, values: [diff, simple, json, structured, template, dyff, plan, markdown, html, table]}
    - {name: output-file, values: [a]}
    - {name: suppress, values: [a]}
    - {name: suppress-output-line-regex, values: [a]}
    - {name: suppress-secrets, short: q, alone: true}
- commands: [diff2, diff2 batch, diff2 drift, diff2 local, diff2 release, diff2 revision, diff2 rollback, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: burst-limit, values: ["1"]}
    - {name: content-cache, values: [a]}
    - {name: debug, alone: true}
    - {name: find-renames, short: D, values: ["0.5"]}
    - {name: ignore, values: [a]}
    - {name: ignore-file, values: [a]}
    - {name: include-tests, alone: true}
    - {name: kube-apiserver, values: [a]}
    - {name: kube-as-group, values: [a]}
    - {name: kube-as-user, values: [a]}
    - {name: kube-ca-file, values: [a]}
    - {name: kube-context, values: [a]}
    - {name: kube-insecure-skip-tls-verify, alone: true}
    - {name: kube-tls-server-name, values: [a]}
    - {name: kube-token, values: [a]}
    - {name: kubeconfig, values: [a]}
    - {name: mask, values: [a]}
    - {name: namespace, short: "n", values: [a]}
    - {name: normalize-manifests, alone: true}
    - {name: qps, values: ["0.5"]}
    - {name: registry-config, values: [a]}
    - {name: repository-cache, values: [a]}
    - {name: repository-config, values: [a]}
    - {name: show-secrets, alone: true}
    - {name: show-secrets-decoded, alone: true}
    - {name: strip-trailing-cr, alone: true}
    - {name: timeout, values: [1m]}
- commands: [diff2, diff2 batch, diff2 local, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: no-hooks, alone: true}
- commands: [diff2, diff2 backend install, diff2 batch, diff2 upgrade]
  flags:
    - {name: force, alone: true}
- commands: [diff2, diff2 batch, diff2 local, diff2 upgrade]
  flags:
    - {name: include-crds, alone: true}
- commands: [diff2, diff2 local, diff2 upgrade]
  flags:
    - {name: api-versions, short: a, values: [a]}
    - {name: dependency-update, alone: true}
    - {name: enable-dns, alone: true}
    - {name: kube-version, values: [a]}
    - {name: post-renderer, values: [a]}
    - {name: post-renderer-args, values: [a]}
    - {name: set, values: [a]}
    - {name: set-file, values: [a]}
    - {name: set-json, values: [a]}
    - {name: set-literal, values: [a]}
    - {name: set-string, values: [a]}
    - {name: skip-schema-validation, alone: true}
    - {name: values, short: f, values: [a]}
- commands: [diff2, diff2 batch, diff2 upgrade]
  flags:
    - {name: crds-from, values: [a]}
    - {name: disable-validation, alone: true}
    - {name: dry-run, alone: true, values: [client, "false", none, server, "true"]}
    - {name: force-conflicts, alone: true}
    - {name: force-replace, alone: true}
    - {name: reset-then-reuse-values, alone: true}
    - {name: reset-values, alone: true}
    - {name: reuse-values, alone: true}
    - {name: server-side, values: [auto, "false", "true"]}
    - {name: skip-crds, alone: true}
    - {name: take-ownership, alone: true}
    - {name: three-way-merge, alone: true}
- commands: [diff2, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: description, values: [a]}
    - {name: wait, alone: true, values: [watcher, legacy, hookOnly, "true", "false"]}
- commands: [diff2, diff2 upgrade]
  flags:
    - {name: allow-unreleased, alone: true}
    - {name: atomic, alone: true}
    - {name: ca-file, values: [a]}
    - {name: cert-file, values: [a]}
    - {name: cleanup-on-fail, alone: true}
    - {name: create-namespace, alone: true}
    - {name: devel, alone: true}
    - {name: disable-openapi-validation, alone: true}
    - {name: hide-notes, alone: true}
    - {name: hide-secret, alone: true}
    - {name: history-max, values: ["1"]}
    - {name: insecure-skip-tls-verify, alone: true}
    - {name: install, short: i, alone: true}
    - {name: key-file, values: [a]}
    - {name: keyring, values: [a]}
    - {name: labels, short: l, values: [a=b]}
    - {name: pass-credentials, alone: true}
    - {name: password, values: [a]}
    - {name: plain-http, alone: true}
    - {name: recreate-pods, alone: true}
    - {name: render-subchart-notes, alone: true}
    - {name: repo, values: [a]}
    - {name: rollback-on-failure, alone: true}
    - {name: username, values: [a]}
    - {name: verify, alone: true}
    - {name: version, values: [a]}
    - {name: wait-for-jobs, alone: true}
- commands: [diff2 batch]
  flags:
    - {name: concurrency, values: ["1"]}
    - {name: environment, short: e, values: [a]}
    - {name: helmfile, values: [a]}
    - {name: selector, short: l, values: [a]}
- commands: [diff2 drift]
  flags:
    - {name: all, alone: true}
    - {name: all-namespaces, short: A, alone: true}
- commands: [diff2 local]
  flags:
    - {name: release, values: [a]}
- commands: [diff2 uninstall]
  flags:
    - {name: cascade, values: [a]}
    - {name: ignore-not-found, alone: true}
    - {name: keep-history, alone: true}
- commands: [diff2 backend, diff2 backend uninstall, diff2 version]
# Since 0.2.0.
- commands: [diff2, diff2 batch, diff2 drift, diff2 local, diff2 release, diff2 revision, diff2 rollback, diff2 show, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: fail-on, values: [note, data-loss, "blocker,data-loss"]}
    - {name: output, short: o, values: [review, unified, yaml]}
- commands: [diff2, diff2 batch, diff2 drift, diff2 local, diff2 release, diff2 revision, diff2 rollback, diff2 show, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: allow, values: [data-loss]}
    - {name: allow-file, values: [a]}
    - {name: comment, alone: true, values: ["true", "false", "https://example.com/a/b/pull/1"]}
    - {name: mask-secrets, alone: true}
- commands: [diff2, diff2 batch, diff2 drift, diff2 local, diff2 release, diff2 revision, diff2 rollback, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: expect, values: [a]}
- commands: [diff2, diff2 batch, diff2 local, diff2 rollback, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: policy, values: [a]}
    - {name: target-kube-version, values: ["1.30"]}
- commands: [diff2, diff2 batch, diff2 rollback, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: check-permissions, alone: true}
- commands: [diff2 batch, diff2 local]
  flags:
    - {name: base, values: [a]}
- commands: [diff2 batch, diff2 rollback]
  flags:
    - {name: history-max, values: ["1"]}
- commands: [diff2 rollback, diff2 uninstall]
  flags:
    - {name: dry-run, alone: true, values: [client, "false", none, server, "true"]}
    - {name: three-way-merge, alone: true}
- commands: [diff2 batch]
  flags:
    - {name: api-versions, short: a, values: [a]}
    - {name: argocd, values: [a]}
    - {name: create-namespace, alone: true}
    - {name: dependency-update, alone: true}
    - {name: flux, values: [a]}
    - {name: kube-version, values: [a]}
    - {name: skip-deps, alone: true}
    - {name: source, values: [a=b]}
    - {name: state-values-file, values: [a]}
    - {name: state-values-set, values: [a]}
    - {name: state-values-set-string, values: [a]}
- commands: [diff2 local]
  flags:
    - {name: ca-file, values: [a]}
    - {name: cert-file, values: [a]}
    - {name: crds-from, values: [a]}
    - {name: devel, alone: true}
    - {name: insecure-skip-tls-verify, alone: true}
    - {name: key-file, values: [a]}
    - {name: keyring, values: [a]}
    - {name: new-set, values: [a]}
    - {name: new-values, values: [a]}
    - {name: new-version, values: [a]}
    - {name: old-set, values: [a]}
    - {name: old-values, values: [a]}
    - {name: old-version, values: [a]}
    - {name: pass-credentials, alone: true}
    - {name: password, values: [a]}
    - {name: plain-http, alone: true}
    - {name: repo, values: [a]}
    - {name: username, values: [a]}
    - {name: verify, alone: true}
    - {name: version, values: [a]}
- commands: [diff2 release]
  flags:
    - {name: new-kube-context, values: [a]}
    - {name: old-kube-context, values: [a]}
- commands: [diff2 rollback]
  flags:
    - {name: cleanup-on-fail, alone: true}
    - {name: description, values: [a]}
    - {name: force, alone: true}
    - {name: force-conflicts, alone: true}
    - {name: force-replace, alone: true}
    - {name: no-hooks, alone: true}
    - {name: recreate-pods, alone: true}
    - {name: server-side, values: [auto, "false", "true"]}
    - {name: wait, alone: true, values: [watcher, legacy, hookOnly, "true", "false"]}
    - {name: wait-for-jobs, alone: true}
# Since 0.3.0.
- commands: [diff2, diff2 batch, diff2 drift, diff2 local, diff2 release, diff2 revision, diff2 rollback, diff2 show, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: also-fail-on, values: [blocker]}
    - {name: diff-tool, values: [a]}
    - {name: max-impact, values: [none, metadata, images, review]}
- commands: [diff2, diff2 batch, diff2 local, diff2 rollback, diff2 upgrade]
  flags:
    - {name: check-images, alone: true}
- commands: [diff2, diff2 batch, diff2 rollback, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: three-way-merge-mode, values: [auto, client, server]}
- commands: [diff2, diff2 drift, diff2 release, diff2 revision, diff2 rollback, diff2 uninstall, diff2 upgrade]
  flags:
    - {name: storage-namespace, values: [a]}
- commands: [diff2, diff2 upgrade]
  flags:
    - {name: revision, values: ["1"]}
- commands: [diff2 batch]
  flags:
    - {name: charts, values: [a]}
    - {name: plugin, values: [a=helm]}
    - {name: set, values: [a=b]}
    - {name: set-string, values: [a=b]}
    - {name: target, values: [a]}
    - {name: terraform, values: [a]}
    - {name: terraform-context, values: [a=b]}
    - {name: values, short: f, values: [a]}
