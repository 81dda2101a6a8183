apiVersion: v2
name: operator
description: Brings the CRD that the chart app needs
version: 1.0.0
