<?xml version="1.0" encoding="UTF-8"?>
<workflow-app name="nightly" xmlns="uri:oozie:workflow:1.0">
  <parameters>
    <property><name>logs</name></property>
    <property><name>out</name></property>
    <property><name>top</name><value>10</value></property>
  </parameters>

  <start to="has-logs"/>
  <decision name="has-logs">
    <switch>
      <case to="reports">${fs:dirSize(logs) gt 0}</case>
      <default to="no-logs"/>
    </switch>
  </decision>

  <fork name="reports">
    <path start="errors"/>
    <path start="visits"/>
    <path start="hourly"/>
  </fork>

  <action name="errors" retry-max="1" retry-interval="30s">
    <spillway>
      <job>filter</job>
      <input>${logs}</input>
      <output>${out}/errors</output>
      <argument>--format=combined</argument>
      <argument>--where=status>=400</argument>
    </spillway>
    <ok to="top-errors"/>
    <error to="failed"/>
  </action>
  <action name="top-errors">
    <spillway>
      <job>agg</job>
      <input>${out}/errors</input>
      <output>${out}/top-errors</output>
      <argument>--format=combined</argument>
      <argument>--by=path,status</argument>
      <argument>--top=${top}</argument>
    </spillway>
    <ok to="reported"/>
    <error to="failed"/>
  </action>

  <action name="visits">
    <spillway>
      <job>sessions</job>
      <input>${logs}</input>
      <output>${out}/visits</output>
      <argument>--format=combined</argument>
      <argument>--by=ip</argument>
      <argument>--gap=30m</argument>
    </spillway>
    <ok to="top-visitors"/>
    <error to="failed"/>
  </action>
  <action name="top-visitors">
    <spillway>
      <job>agg</job>
      <input>${out}/visits</input>
      <output>${out}/top-visitors</output>
      <argument>--format=tsv</argument>
      <argument>--by=ip</argument>
      <argument>--top=${top}</argument>
    </spillway>
    <ok to="reported"/>
    <error to="failed"/>
  </action>

  <action name="hourly">
    <spillway>
      <job>agg</job>
      <input>${logs}</input>
      <output>${out}/hourly</output>
      <argument>--format=combined</argument>
      <argument>--by=time/1h</argument>
      <argument>--count</argument>
      <argument>--sum=bytes</argument>
    </spillway>
    <ok to="reported"/>
    <error to="failed"/>
  </action>

  <join name="reported" to="mark-ready"/>
  <action name="mark-ready">
    <fs><touchz path="${out}/_READY"/></fs>
    <ok to="end"/>
    <error to="failed"/>
  </action>

  <kill name="no-logs"><message>${logs} has no logs</message></kill>
  <kill name="failed">
    <message>${wf:lastErrorNode()} failed: ${wf:errorMessage(wf:lastErrorNode())}</message>
  </kill>
  <end name="end"/>
</workflow-app>
