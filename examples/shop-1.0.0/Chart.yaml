apiVersion: v2
name: shop
description: A small chart to try helm-diff2 on
version: 1.0.0
appVersion: "7.1"
