apiVersion: v2
name: shop
description: A small chart to try helm-diff2 on
version: 1.1.0
appVersion: "7.2"
