apiVersion: v2
name: app
description: Has a custom resource whose CRD comes with the chart operator
version: 1.0.0
