<root BTCPP_format="4">
  <BehaviorTree ID="Busy">
    <Sequence>
      <Notify/>
      <ReactiveSequence>
        <IsStopReleased/>
        <IsBatteryOk/>
        <IsInRoom/>
        <Inverter><IsAlarmRaised/></Inverter>
        <Parallel success_count="1" failure_count="1">
          <PipelineSequence>
            <SpeedController min_rate="0.5" max_rate="1.0">
              <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"/>
            </SpeedController>
            <FollowPath path="{path}" controller_id="FollowPath"/>
          </PipelineSequence>
          <KeepRunningUntilFailure><AskSlowly _onSuccess="calls += 1"/></KeepRunningUntilFailure>
          <Timeout msec="60000"><Wait wait_duration="50"/></Timeout>
        </Parallel>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
